#include "ui/gallery/details_panel.h"

#include "app/gallery/setting_rows.h"
#include "ui/gallery/lineage_panel.h"
#include "ui/gallery/picture_commands.h"
#include "ui/widgets/chips.h"
#include "ui/widgets/controls.h"
#include "ui/work/work_bar.h"

#include <QBoxLayout>
#include <QCompleter>
#include <QDateTime>
#include <QDir>
#include <QFormLayout>
#include <QLineEdit>
#include <QMenu>
#include <QScrollArea>
#include <QStringListModel>

namespace tintype {
namespace {

constexpr QStringView removal_sign = u"  ×";
constexpr qsizetype max_shown_tags = 40;

/// A button that is there only while its action can be used.
QPushButton* button_for(QWidget* parent, QAction* action, const char* role = "") {
    QPushButton* button = make_button(parent, action->text(), role);
    button->setObjectName(action->objectName());
    button->setVisible(action->isEnabled());
    QObject::connect(button, &QPushButton::clicked, action, &QAction::trigger);
    QObject::connect(action, &QAction::enabledChanged, button, &QWidget::setVisible);
    return button;
}

} // namespace

DetailsPanel::DetailsPanel(Gallery& gallery, ChosenPictures& chosen, const PictureCommands& commands, QWidget* parent)
    : QFrame(parent), chosen_(chosen),
      invitation_(make_paragraph(this, tr("Select a picture to see its settings, or two to compare them."), "hint")),
      body_(new QWidget(this)), title_(new ElidedLabel(body_, "heading")), subtitle_(new ElidedLabel(body_, "hint")) {
    setObjectName("pictureDetails");
    setFixedWidth(300);
    title_->setObjectName("chosenTitle");
    invitation_->setAlignment(Qt::AlignCenter);

    auto* heading = new QVBoxLayout;
    heading->setContentsMargins(16, 0, 16, 0);
    heading->setSpacing(2);
    heading->addWidget(title_);
    heading->addWidget(subtitle_);
    heading->addSpacing(6);
    heading->addLayout(makeButtons(commands));
    auto* body = new QVBoxLayout(body_);
    body->setContentsMargins({});
    body->setSpacing(10);
    body->addLayout(heading);
    body->addWidget(makeSettings(), 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins(0, 14, 0, 0);
    layout->addWidget(invitation_);
    layout->addWidget(body_);
    invitation_->setMargin(24);

    auto* knownTags = new QStringListModel(this);
    newTag_->setCompleter(new QCompleter(knownTags, this));
    newTag_->completer()->setCaseSensitivity(Qt::CaseInsensitive);
    connect(&gallery.model(), &GalleryModel::facetsChanged, this,
            [knownTags, &gallery] { knownTags->setStringList(gallery.model().facets().tags); });
    connect(newTag_, &QLineEdit::returnPressed, this, [this, &gallery] {
        gallery.mark(chosen_.ids(), add_tags(newTag_->text()));
        // The completer writes its choice after this signal.
        QMetaObject::invokeMethod(newTag_, &QLineEdit::clear, Qt::QueuedConnection);
    });
    connect(tags_, &Chips::picked, this, [this, &gallery](const QString& text) {
        gallery.mark(chosen_.ids(), remove_tag(text.chopped(removal_sign.size())));
    });
    connect(&chosen, &ChosenPictures::loaded, this, &DetailsPanel::present);
    present();
}

QLayout* DetailsPanel::makeButtons(const PictureCommands& commands) {
    auto* tools = new QHBoxLayout;
    const auto addMenu = [&](const QString& title, const QList<QAction*>& actions) {
        auto* menu = new QMenu(title, this);
        menu->addActions(actions);
        menu->setIcon(actions.first()->icon());
        QToolButton* button = make_tool_button(body_, menu->menuAction());
        button->setPopupMode(QToolButton::InstantPopup);
        tools->addWidget(button);
    };
    tools->addWidget(make_tool_button(body_, commands.favourite));
    tools->addWidget(make_tool_button(body_, commands.view));
    addMenu(tr("Copy"), {commands.copyPicture, commands.copyPrompt});
    addMenu(tr("Export"), {commands.exportWhole, commands.exportBare});
    tools->addWidget(make_tool_button(body_, commands.reveal));
    tools->addStretch();
    tools->addWidget(make_tool_button(body_, commands.trash));

    auto* main = new QHBoxLayout;
    main->setSpacing(6);
    for (QAction* action : {commands.reuse, commands.vary, commands.compare})
        main->addWidget(button_for(body_, action));
    auto* buttons = new QVBoxLayout;
    buttons->setSpacing(6);
    buttons->addLayout(tools);
    buttons->addLayout(main);
    buttons->addWidget(work_ = new WorkBar(3, body_));
    connect(work_, &WorkBar::chosen, this, &DetailsPanel::workChosen);
    return buttons;
}

QWidget* DetailsPanel::makeSettings() {
    auto* area = new QScrollArea(body_);
    auto* sheet = new QWidget(area);
    newTag_ = new QLineEdit(sheet);
    newTag_->setObjectName("newTag");
    newTag_->setAccessibleName(tr("Add a tag"));
    newTag_->setPlaceholderText(tr("Add a tag"));
    newTag_->setMaxLength(200);
    tags_ = new Chips(sheet);
    tags_->setObjectName("tags");
    tags_->setToolTip(tr("Click a tag to remove it"));
    lineage_ = new LineagePanel(sheet);
    connect(lineage_, &LineagePanel::picked, this, &DetailsPanel::relativePicked);
    noSettings_ = make_paragraph(sheet, {}, "hint");

    form_ = new QFormLayout;
    form_->setVerticalSpacing(5);
    form_->setHorizontalSpacing(14);
    for (const SettingRow& setting : setting_rows({})) {
        const Row row{make_label(sheet, setting.label, "hint"), make_paragraph(sheet)};
        if (setting.prose) {
            row.value->setContentsMargins(0, 0, 0, 6);
            form_->addRow(row.label);
            form_->addRow(row.value);
        } else {
            form_->addRow(row.label, row.value);
        }
        rows_.push_back(row);
    }

    auto* layout = new QVBoxLayout(sheet);
    layout->setContentsMargins(16, 0, 16, 14);
    layout->setSpacing(8);
    layout->addWidget(newTag_);
    layout->addWidget(tags_);
    layout->addWidget(lineage_);
    layout->addWidget(noSettings_);
    layout->addLayout(form_);
    layout->addStretch();
    area->setWidget(sheet);
    area->setWidgetResizable(true);
    area->setAccessibleName(tr("Tags and settings"));
    area->setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
    return area;
}

void DetailsPanel::present() {
    const GalleryEntries& entries = chosen_.entries();
    invitation_->setVisible(entries.empty());
    body_->setVisible(!entries.empty());
    if (entries.empty())
        return;

    QStringList tags;
    for (const GalleryEntry& entry : entries)
        tags += entry.marks.tags;
    tags = distinct_tags(tags).mid(0, max_shown_tags);
    for (QString& tag : tags)
        tag += removal_sign;
    if (std::exchange(shownTags_, tags) != tags)
        tags_->setTexts(tags);
    tags_->setVisible(!tags.isEmpty());

    const bool one = entries.size() == 1 && !chosen_.opened().empty();
    const OpenedPicture picture = one ? chosen_.opened().front() : OpenedPicture();
    QStringList facts;
    if (!picture.image.isNull())
        facts << QString("%1 × %2").arg(picture.image.width()).arg(picture.image.height());
    if (one)
        facts << locale().formattedDataSize(entries.front().bytes, 1, QLocale::DataSizeTraditionalFormat)
              << QDateTime::fromMSecsSinceEpoch(entries.front().modified).toString("yyyy-MM-dd hh:mm");
    title_->setText(one ? QFileInfo(picture.path).fileName() : pictures_text(int(chosen_.ids().size())));
    title_->setToolTip(one ? plain_tip(QDir::toNativeSeparators(picture.path)) : QString());
    subtitle_->setText(one ? facts.join(" · ") : tr("Tags and buttons act on all of them"));
    noSettings_->setText(picture.trouble.isEmpty() ? tr("This picture holds no settings that Tintype can read.")
                                                   : picture.trouble);
    noSettings_->setVisible(one && (!picture.record.has_settings() || !picture.trouble.isEmpty()));
    work_->offerFor(chosen_.ids().size());
    lineage_->showFor(picture.path);
    presentSettings(picture.record);
}

void DetailsPanel::presentSettings(const PictureRecord& record) {
    const std::vector<SettingRow> settings = setting_rows(record);
    for (std::size_t i = 0; i < rows_.size(); ++i) {
        rows_[i].value->setText(settings[i].value);
        form_->setRowVisible(rows_[i].label, !settings[i].value.isEmpty());
        form_->setRowVisible(rows_[i].value, !settings[i].value.isEmpty());
    }
}

void DetailsPanel::focusTags() {
    if (body_->isVisible())
        newTag_->setFocus();
}

} // namespace tintype
