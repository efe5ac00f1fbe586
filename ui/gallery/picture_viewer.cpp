#include "ui/gallery/picture_viewer.h"

#include "ui/gallery/comparison.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/work/wipe_view.h"

#include <QAction>
#include <QApplication>
#include <QBoxLayout>
#include <QFileInfo>
#include <QScrollArea>

#include <algorithm>

namespace tintype {

PictureViewer::PictureViewer(QWidget* parent)
    : QWidget(parent), settings_(new QScrollArea(this)), position_(make_label(this, {}, "hint")),
      previous_(makeAction("previousPicture", tr("Previous"), {Qt::Key_Left, Qt::Key_PageUp})),
      next_(makeAction("nextPicture", tr("Next"), {Qt::Key_Right, Qt::Key_PageDown, Qt::Key_Space})) {
    setObjectName("viewer");
    position_->setObjectName("position");
    previous_->setIcon(named_icon("previous"));
    next_->setIcon(named_icon("next"));
    QAction* close = makeAction("closeViewer", tr("All pictures"), {Qt::Key_Escape, Qt::Key_Backspace});
    close->setIcon(named_icon("gallery"));
    QToolButton* back = make_tool_button(this, close);
    back->setToolButtonStyle(Qt::ToolButtonTextBesideIcon);

    auto* bar = new QHBoxLayout;
    bar->addWidget(back);
    bar->addStretch();
    bar->addWidget(position_);
    bar->addWidget(make_tool_button(this, previous_));
    bar->addWidget(make_tool_button(this, next_));
    panes_ = {makePane("viewed"), makePane("compared")};
    bar->insertWidget(1, make_tool_button(this, panes_[0].view->compare));
    auto* pictures = new QHBoxLayout;
    pictures->setSpacing(12);
    for (const Pane& pane : panes_)
        pictures->addWidget(pane.box, 1);
    settings_->setObjectName("comparison");
    settings_->setAccessibleName(tr("Settings of both pictures"));
    settings_->setWidgetResizable(true);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(12, 8, 12, 12);
    layout->addLayout(bar);
    layout->addLayout(pictures, 2);
    layout->addWidget(settings_, 1);

    connect(close, &QAction::triggered, this, &PictureViewer::closed);
    connect(previous_, &QAction::triggered, this, [this] { emit rowRequested(row_ - 1); });
    connect(next_, &QAction::triggered, this, [this] { emit rowRequested(row_ + 1); });
    connect(makeAction("firstPicture", tr("First"), {Qt::Key_Home}), &QAction::triggered, this,
            [this] { emit rowRequested(0); });
    connect(makeAction("lastPicture", tr("Last"), {Qt::Key_End}), &QAction::triggered, this,
            [this] { emit rowRequested(count_ - 1); });
    present({});
}

PictureViewer::Pane PictureViewer::makePane(const char* name) {
    auto* box = new QWidget(this);
    const Pane pane{box, new WipeView(box), make_paragraph(box, {}, "hint"), make_paragraph(box, {}, "hint")};
    pane.view->setObjectName(name);
    pane.view->setFocusPolicy(Qt::StrongFocus);
    pane.trouble->setAlignment(Qt::AlignCenter);
    pane.name->setAlignment(Qt::AlignCenter);
    auto* layout = new QVBoxLayout(box);
    layout->setContentsMargins({});
    layout->addWidget(pane.view, 1);
    layout->addWidget(pane.trouble, 1);
    layout->addWidget(pane.name);
    connect(pane.view, &PictureView::draggedOut, this, &PictureViewer::draggedOut);
    return pane;
}

QAction* PictureViewer::makeAction(const char* name, const QString& text, const QList<QKeySequence>& keys) {
    auto* action = new QAction(text, this);
    action->setObjectName(name);
    action->setShortcuts(keys);
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    addAction(action);
    return action;
}

void PictureViewer::present(const std::vector<OpenedPicture>& pictures) {
    const bool focused = hasFocus() || isAncestorOf(QApplication::focusWidget());
    const bool two = pictures.size() == 2;
    for (std::size_t i = 0; i < panes_.size(); ++i) {
        const OpenedPicture picture = i < pictures.size() ? pictures[i] : OpenedPicture();
        const Pane& pane = panes_[i];
        if (picture.image.cacheKey() != pane.view->image().cacheKey()) {
            pane.view->setImage(picture.image, picture.image.size());
            pane.view->setRecord(picture.record);
        }
        pane.view->setVisible(!picture.image.isNull());
        pane.trouble->setText(picture.trouble);
        pane.trouble->setVisible(picture.image.isNull());
        pane.name->setText(QFileInfo(picture.path).fileName());
        pane.name->setVisible(two);
    }
    panes_[1].box->setVisible(two);
    settings_->setVisible(two);
    if (two && !std::ranges::equal(pictures, shown_, {}, &OpenedPicture::record, &OpenedPicture::record))
        settings_->setWidget(make_comparison(pictures[0].record, pictures[1].record, settings_));
    shown_ = pictures;

    setFocusProxy(panes_[0].view->isHidden() ? nullptr : panes_[0].view);
    if (focused && (!focusProxy() || !isAncestorOf(QApplication::focusWidget()) || QApplication::focusWidget() == this))
        setFocus();
}

void PictureViewer::setPosition(int row, int count) {
    row_ = row;
    count_ = count;
    position_->setText(tr("%L1 of %L2").arg(row + 1).arg(count));
    previous_->setEnabled(row > 0);
    next_->setEnabled(row + 1 < count);
}

} // namespace tintype
