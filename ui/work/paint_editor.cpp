#include "ui/work/paint_editor.h"

#include "app/pictures/image.h"
#include "app/pictures/kept_pictures.h"
#include "app/pictures/loader.h"
#include "render/canvas/resample.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/work/paint_canvas.h"

#include <QActionGroup>
#include <QBoxLayout>
#include <QShortcut>
#include <QSlider>

namespace tintype {

PaintEditor::PaintEditor(QWidget* parent)
    : QWidget(parent), tools_(new QHBoxLayout), size_(new QSlider(Qt::Horizontal, this)),
      canvas_(new PaintCanvas(this)), hint_(make_paragraph(this, {}, "hint")),
      brush_(addTool("brush", tr("Brush"), Qt::Key_B)) {
    QAction* eraser = addTool("eraser", tr("Eraser"), Qt::Key_E);
    auto* either = new QActionGroup(this);
    for (QAction* tool : {brush_, eraser})
        either->addAction(tool)->setCheckable(true);
    size_->setObjectName("brushSize");
    size_->setAccessibleName(tr("Size of the brush"));
    size_->setToolTip(tr("Size of the brush ([ and ])"));
    size_->setRange(2, 160);
    tools_->addWidget(size_);
    QAction* invert = addTool("invert", tr("Invert"), Qt::Key_I);
    QAction* clear = addTool("trash", tr("Clear"), Qt::Key_Delete);
    undo_ = addTool("undo", tr("Undo"), QKeySequence::Undo);
    redo_ = addTool("redo", tr("Redo"), QKeySequence::Redo);
    QPushButton* done = make_button(this, tr("Done"));
    done->setObjectName("donePainting");
    tools_->addWidget(done);
    hint_->setAlignment(Qt::AlignCenter);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->addLayout(tools_);
    layout->addWidget(canvas_, 1);
    layout->addWidget(hint_);
    setFocusProxy(canvas_);

    connect(eraser, &QAction::toggled, canvas_, &PaintCanvas::setErasing);
    connect(size_, &QSlider::valueChanged, canvas_, &PaintCanvas::setBrush);
    connect(invert, &QAction::triggered, canvas_, &PaintCanvas::invert);
    connect(clear, &QAction::triggered, canvas_, &PaintCanvas::clear);
    connect(undo_, &QAction::triggered, canvas_, &PaintCanvas::undo);
    connect(redo_, &QAction::triggered, canvas_, &PaintCanvas::redo);
    connect(done, &QPushButton::clicked, this, &PaintEditor::closed);
    connect(canvas_, &PaintCanvas::edited, this, &PaintEditor::save);
    new QShortcut(Qt::Key_Escape, this, done, &QPushButton::click, Qt::WidgetWithChildrenShortcut);
    for (const auto& [key, step] : {std::pair{Qt::Key_BracketLeft, -4}, {Qt::Key_BracketRight, 4}})
        new QShortcut(
            key, this, this, [this, step] { size_->setValue(size_->value() + step); }, Qt::WidgetWithChildrenShortcut);
}

QAction* PaintEditor::addTool(const char* name, const QString& text, const QKeySequence& keys) {
    QAction* action = addAction(named_icon(name), text, keys);
    action->setShortcutContext(Qt::WidgetWithChildrenShortcut);
    action->setToolTip(text + " (" + keys.toString(QKeySequence::NativeText) + ')');
    QToolButton* button = make_tool_button(this, action);
    button->setObjectName(name + QString("Tool"));
    button->setProperty("role", "paintTool");
    tools_->addWidget(button);
    return action;
}

void PaintEditor::editMask(const Source& source, const QString& hint, const Keep& keep) {
    fileName_ = "mask";
    hint_->setText(hint);
    size_->setValue(40);
    open(
        [source] {
            return Layers{to_image(load_picture(source.image, source.background)),
                          source.mask.empty() ? QImage() : to_image(load_picture(source.mask, 0))};
        },
        source.margins, keep);
}

void PaintEditor::draw(QSize size, const std::filesystem::path& traced, const std::filesystem::path& drawn,
                       const Keep& keep) {
    fileName_ = "drawing";
    hint_->setText(tr("Draw the lines for the ControlNet to follow."));
    size_->setValue(5);
    const auto layer = [size](const std::filesystem::path& file) {
        return to_image(file.empty() ? Pixels::black(size.width(), size.height())
                                     : fitted(load_picture(file, 0), size.width(), size.height()));
    };
    open([=] { return Layers{layer(traced), layer(drawn)}; }, {}, keep);
}

void PaintEditor::open(const std::function<Layers()>& load, const std::optional<Margins>& margins, const Keep& keep) {
    setEnabled(false);
    brush_->setChecked(true);
    background_.run(
        load,
        [=, this](const Layers& layers) {
            keep_ = keep;
            opened_ = QDateTime::currentDateTimeUtc();
            saved_.clear();
            canvas_->open(layers.picture, layers.painted, margins);
            undo_->setEnabled(false);
            redo_->setEnabled(false);
            setEnabled(true);
            setFocus();
        },
        [this](const Error& error) {
            emit failed(error);
            emit closed();
        });
}

// On this thread, so that Generate never gets a mask that lacks the last stroke.
void PaintEditor::save() try {
    undo_->setEnabled(canvas_->canUndo());
    redo_->setEnabled(canvas_->canRedo());
    const QImage painted = canvas_->painted();
    const std::filesystem::path before =
        std::exchange(saved_, painted.isNull() ? std::filesystem::path() : keep_image(painted, fileName_));
    keep_(saved_, canvas_->margins());
    if (!before.empty() && before != saved_)
        discard_kept(before, opened_); // No job has it, since queuing one closes the editor.
} catch (const Error& error) {
    emit failed(error);
}

} // namespace tintype
