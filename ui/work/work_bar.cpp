#include "ui/work/work_bar.h"

#include "ui/widgets/controls.h"

#include <QGridLayout>

namespace tintype {

WorkBar::WorkBar(int columns, QWidget* parent) : QWidget(parent) {
    const std::tuple<Work, const char*, QString, QString> offers[] = {
        {Work::redraw, "redraw", tr("Redraw"), tr("Start a new picture from this one.")},
        {Work::inpaint, "inpaint", tr("Inpaint"), tr("Paint over a part, and have that drawn anew.")},
        {Work::extend, "extend", tr("Extend"), tr("Drag an edge outwards, and have the rest drawn.")},
        {Work::instruct, "instruct", tr("Instruct"), tr("Say in words what to change. It needs FLUX.2 klein.")},
        {Work::follow, "follow", tr("Outlines"), tr("Keep its outlines in a new picture. It needs a ControlNet.")},
        {Work::enlarge, "enlarge", tr("Enlarge"), tr("By a factor, or for printing.")}};
    auto* grid = new QGridLayout(this);
    grid->setContentsMargins({});
    grid->setSpacing(6);
    for (int i = 0; const auto& [work, name, text, tip] : offers) {
        QPushButton* button = make_button(this, text, "work");
        button->setObjectName(name + QString("Work"));
        button->setToolTip(tip);
        grid->addWidget(button, i / columns, i % columns);
        buttons_.emplace_back(work, button);
        connect(button, &QPushButton::clicked, this, [this, work] { emit chosen(work); });
        ++i;
    }
}

void WorkBar::offerFor(std::size_t pictures) {
    for (const auto& [work, button] : buttons_)
        button->setEnabled(work == Work::enlarge ? pictures > 0 : pictures == 1);
}

} // namespace tintype
