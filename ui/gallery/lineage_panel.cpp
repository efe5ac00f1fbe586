#include "ui/gallery/lineage_panel.h"

#include "ui/widgets/controls.h"

#include <QBoxLayout>

namespace tintype {

LineagePanel::LineagePanel(QWidget* parent) : QWidget(parent) {
    setObjectName("lineage");
    (new QVBoxLayout(this))->setContentsMargins({});
    hide();
}

void LineagePanel::showFor(const QString& path) {
    const int request = ++latest_;
    background_.run(
        [this, path, request] { return request == latest_ && !path.isEmpty() ? lineage_of(path) : PictureLineage(); },
        [this, request](const PictureLineage& lineage) {
            if (request == latest_)
                present(lineage);
        },
        [this](const Error&) { present({}); }); // The gallery tells of an index that fails.
}

void LineagePanel::present(const PictureLineage& lineage) {
    if (list_) {
        list_->hide();
        list_->deleteLater();
    }
    list_ = new QWidget(this);
    auto* rows = new QVBoxLayout(list_);
    rows->setContentsMargins({});
    rows->setSpacing(4);
    addRelatives(tr("Made from"), "ancestor", lineage.ancestors);
    addRelatives(tr("Made into"), "child", lineage.children);
    layout()->addWidget(list_);
    setVisible(rows->count() > 0);
}

void LineagePanel::addRelatives(const QString& title, const char* name,
                                const std::vector<PictureLineage::Relative>& relatives) {
    if (!relatives.empty())
        list_->layout()->addWidget(make_label(list_, title, "hint"));
    for (const PictureLineage::Relative& relative : relatives) {
        QPushButton* button = make_button(list_, {}, "relative");
        button->setObjectName(name);
        const QString work = "  ·  " + relative.work;
        set_button_text(button, fontMetrics().elidedText(relative.name, Qt::ElideMiddle,
                                                         235 - fontMetrics().horizontalAdvance(work)) +
                                    work);
        button->setToolTip(
            plain_tip(relative.id != 0 ? relative.path : tr("%1 is not in the gallery.").arg(relative.name)));
        button->setEnabled(relative.id != 0);
        list_->layout()->addWidget(button);
        connect(button, &QPushButton::clicked, this, [this, id = relative.id] { emit picked(id); });
    }
}

} // namespace tintype
