#include "ui/settings/settings_page.h"

#include "app/devices/device_text.h"
#include "app/pictures/file_names.h"
#include "app/support/numbers.h"
#include "app/support/text.h"
#include "backends/platform/install.h"
#include "ui/about/about_dialog.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"

#include <QBoxLayout>
#include <QCheckBox>
#include <QDesktopServices>

namespace tintype {
namespace {

QString explain_names(const QString& pattern) {
    return SettingsPage::tr("For example %1. A slash makes a folder. Fields: %2")
        .arg(example_name(pattern), name_fields().join(' '));
}

QString explain_limit(const QString& limit) {
    if (limit.isEmpty())
        return SettingsPage::tr("Type a size such as 4G to leave room for other programs.");
    const std::uint64_t bytes = parse_bytes(SettingsPage::tr("The memory limit").toStdString(), limit);
    if (bytes < 16 << 20)
        throw bad_input(SettingsPage::tr("No picture can be drawn in %1.").arg(bytes_text(bytes)).toStdString(),
                        SettingsPage::tr("Add a unit, as in 4G.").toStdString());
    return SettingsPage::tr("New jobs take at most %1, and are slower if the model needs more.").arg(bytes_text(bytes));
}

} // namespace

SettingsPage::SettingsPage(Session& session, QWidget* parent)
    : QScrollArea(parent), session_(session), rows_(new QFormLayout) {
    auto* content = new QWidget(this);
    auto* column = new QWidget(content);
    column->setMaximumWidth(820);
    column->setLayout(rows_);
    rows_->setHorizontalSpacing(24);
    rows_->setFieldGrowthPolicy(QFormLayout::AllNonFixedFieldsGrow);
    rows_->addRow(make_label(this, tr("Settings"), "title"));

    addPictures();
    addDrawing();
    addHeading(tr("Window"));
    QComboBox* theme = make_combo(this, "theme");
    theme->addItem(tr("As the system"), "system");
    theme->addItem(tr("Light"), "light");
    theme->addItem(tr("Dark"), "dark");
    addChoice(tr("Theme"), theme, &Preferences::theme);
    addFolders();
    addAbout();

    auto* layout = new QHBoxLayout(content);
    layout->setContentsMargins(28, 12, 28, 12);
    layout->addWidget(column, 1, Qt::AlignTop);
    layout->addStretch();
    setWidget(content);
    setWidgetResizable(true);
    setFocusPolicy(Qt::NoFocus);
}

void SettingsPage::addPictures() {
    addHeading(tr("Pictures"));
    addFolder(tr("Folder"), "picturesFolder", &Preferences::pictures_folder, &Preferences::pictures,
              [this](const QString& folder) { session_.set_pictures_folder(folder); });
    addText(tr("File names"), "fileNames", &Preferences::file_names, default_name_pattern, explain_names);
    QComboBox* format = make_combo(this, "format");
    for (const PictureFormatRow& row : picture_formats)
        if (&row == &describe(row.format))
            format->addItem(row.label, row.extension);
    addChoice(tr("Format"), format, &Preferences::picture_format,
              tr("PNG keeps every pixel; JPEG and WebP are smaller. All three hold the settings."));
}

void SettingsPage::addDrawing() {
    addHeading(tr("Drawing"));
    QComboBox* device = make_combo(this, "device");
    addRow(tr("Device"), {device});
    const auto listDevices = [this, device] {
        device->clear();
        device->addItem(tr("Automatic"), QString());
        for (const DeviceEntry& entry : session_.devices.overview().devices)
            if (entry.usable)
                device->addItem(device_title(entry), to_qt(entry.key));
        const QString chosen = session_.preferences.get().device;
        if (!chosen.isEmpty() && device->findData(chosen) < 0)
            device->addItem(tr("%1 (not available)").arg(chosen), chosen);
        device->setCurrentIndex(std::max(0, device->findData(chosen)));
    };
    connect(&session_.devices, &DeviceList::changed, this, listDevices);
    connect(device, &QComboBox::activated, this,
            [this, device] { session_.devices.choose(device->currentData().toString()); });
    listDevices();

    addText(tr("Memory limit"), "memoryLimit", &Preferences::memory_limit, tr("What is free"), explain_limit);
    addSwitch(tr("Show each picture as it forms"), "previews", &Preferences::previews);
    addSwitch(tr("Give the video memory back while the queue is paused"), "freeOnPause",
              &Preferences::free_memory_on_pause);
    addSwitch(tr("Notify me when the queue ends"), "notify", &Preferences::notify);
}

void SettingsPage::addFolders() {
    addHeading(tr("Other folders"));
    addFolder(tr("Models"), "modelsFolder", &Preferences::models_folder, &Preferences::models,
              [this](const QString& folder) { session_.set_models_folder(folder); });
    addFolder(tr("Wildcards"), "wildcardsFolder", &Preferences::wildcards_folder, &Preferences::wildcards,
              [this](const QString& folder) {
                  session_.preferences.change([folder](Preferences& stored) { stored.wildcards_folder = folder; });
              });
}

void SettingsPage::addAbout() {
    addHeading(tr("About"));
    QPushButton* about = make_button(this, tr("Licences…"));
    about->setObjectName("about");
    addRow("Tintype " + to_qt(install::version()), {about});
    connect(about, &QPushButton::clicked, this, [this] { AboutDialog::present(this); });
    if (!session_.releases.possible())
        return;

    QPushButton* check = make_button(this, tr("Check now"));
    check->setObjectName("checkForRelease");
    QLabel* outcome = make_paragraph(this, session_.releases.outcome(), "hint");
    outcome->setObjectName("releaseOutcome");
    addRow(tr("Newer releases"), {check});
    addSwitch(tr("Check at each start"), "checkAtStart", &Preferences::check_for_releases);
    rows_->addRow(QString(), outcome);
    connect(check, &QPushButton::clicked, &session_.releases, &ReleaseCheck::ask);
    connect(&session_.releases, &ReleaseCheck::changed, this,
            [this, outcome] { outcome->setText(session_.releases.outcome()); });
}

void SettingsPage::addFolder(const QString& title, const char* name, QString Preferences::* member, Locate locate,
                             const std::function<void(const QString&)>& set) {
    auto* box = new QLineEdit(this);
    box->setObjectName(name);
    box->setReadOnly(true);
    const auto makeButton = [&](const QString& text, const char* ending) {
        QPushButton* button = make_button(this, text);
        button->setObjectName(name + QString(ending));
        button->setAccessibleDescription(title);
        return button;
    };
    QPushButton* open = makeButton(tr("Open"), "Open");
    QPushButton* browse = makeButton(tr("Change…"), "Change");
    QPushButton* usual = makeButton(tr("Default"), "Default");
    addRow(title, {box, open, browse, usual});
    connect(open, &QPushButton::clicked, this, [box] {
        QDir().mkpath(box->text());
        QDesktopServices::openUrl(QUrl::fromLocalFile(box->text()));
    });
    connect(browse, &QPushButton::clicked, this,
            [this, box, set] { ask_for_path(this, QFileDialog::Directory, tr("Choose a folder"), box->text(), set); });
    connect(usual, &QPushButton::clicked, this, [set] { set({}); });
    follow([box, usual, member, locate](const Preferences& now) {
        box->setText(QDir::toNativeSeparators(path_to_qt((now.*locate)())));
        usual->setEnabled(!(now.*member).isEmpty());
    });
}

void SettingsPage::addHeading(const QString& title) {
    QLabel* heading = make_label(this, title, "heading");
    heading->setContentsMargins(0, 12, 0, 0);
    rows_->addRow(heading);
}

void SettingsPage::addRow(const QString& title, const QWidgetList& controls, QWidget* hint) {
    auto* row = new QHBoxLayout;
    row->setSpacing(8);
    for (QWidget* control : controls)
        row->addWidget(control);
    controls.first()->setAccessibleName(title);
    if (controls.size() == 1) {
        controls.first()->setFixedWidth(320);
        row->addStretch();
    }
    QLabel* label = make_label(this, title);
    label->setContentsMargins(0, 5, 0, 0);
    rows_->addRow(label, row);
    if (hint == nullptr)
        return;
    hint->setMinimumWidth(520); // A form makes a row as high as its text would be at the least width.
    rows_->addRow(QString(), hint);
}

void SettingsPage::addChoice(const QString& title, QComboBox* combo, QString Preferences::* member,
                             const QString& hint) {
    addRow(title, {combo}, hint.isEmpty() ? nullptr : make_paragraph(this, hint, "hint"));
    connect(combo, &QComboBox::activated, this, [this, combo, member] {
        session_.preferences.change(
            [member, value = combo->currentData().toString()](Preferences& stored) { stored.*member = value; });
    });
    follow(
        [combo, member](const Preferences& now) { combo->setCurrentIndex(std::max(0, combo->findData(now.*member))); });
}

void SettingsPage::addText(const QString& title, const char* name, QString Preferences::* member,
                           const QString& placeholder, Explain explain) {
    auto* box = new QLineEdit(session_.preferences.get().*member, this);
    box->setObjectName(name);
    box->setPlaceholderText(placeholder);
    QLabel* hint = make_paragraph(this);
    hint->setObjectName(name + QString("Hint"));
    addRow(title, {box}, hint);
    const auto check = [box, hint, explain] {
        try {
            hint->setText(explain(box->text().trimmed()));
            set_role(hint, "hint");
            return true;
        } catch (const Error& error) {
            hint->setText(to_qt(with_fix(error)).replace('\n', ' '));
            set_role(hint, "warning");
            return false;
        }
    };
    connect(box, &QLineEdit::textChanged, this, [this, box, member, check] {
        if (check())
            session_.preferences.change(
                [member, value = box->text().trimmed()](Preferences& stored) { stored.*member = value; });
    });
    check();
}

void SettingsPage::addSwitch(const QString& text, const char* name, bool Preferences::* member) {
    auto* box = new QCheckBox(text, this);
    box->setObjectName(name);
    rows_->addRow(QString(), box);
    connect(box, &QCheckBox::clicked, this, [this, member](bool on) {
        session_.preferences.change([member, on](Preferences& stored) { stored.*member = on; });
    });
    follow([box, member](const Preferences& now) { box->setChecked(now.*member); });
}

void SettingsPage::follow(const std::function<void(const Preferences&)>& show) {
    connect(&session_.preferences, &PreferenceStore::changed, this, [this, show] { show(session_.preferences.get()); });
    show(session_.preferences.get());
}

} // namespace tintype
