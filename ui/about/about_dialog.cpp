#include "ui/about/about_dialog.h"

#include "app/support/text.h"
#include "backends/platform/install.h"
#include "ui/widgets/controls.h"

#include <QBoxLayout>
#include <QDialogButtonBox>
#include <QDir>
#include <QPlainTextEdit>

namespace tintype {

AboutDialog::AboutDialog(const std::filesystem::path& licences, QWidget* parent) : QDialog(parent) {
    setWindowTitle(tr("About"));
    QListWidget* components = make_list(this, "components", tr("Components"));
    components->setFixedWidth(230);
    auto* text = new QPlainTextEdit(this);
    text->setObjectName("licence");
    text->setAccessibleName(tr("Licence"));
    text->setReadOnly(true);
    auto* buttons = new QDialogButtonBox(QDialogButtonBox::Close, this);
    connect(buttons, &QDialogButtonBox::rejected, this, &QDialog::reject);

    const QFileInfoList files = QDir(licences).entryInfoList({"*.txt"}, QDir::Files, QDir::Name | QDir::IgnoreCase);
    for (const QFileInfo& file : files)
        components->addItem(file.completeBaseName());
    connect(components, &QListWidget::currentRowChanged, this, [files, text](int row) {
        QFile file(files.value(row).filePath());
        text->setPlainText(file.open(QIODevice::ReadOnly) ? QString::fromUtf8(file.readAll()) : file.errorString());
    });
    components->setCurrentRow(0);
    text->setPlaceholderText(tr("This build uses the libraries of its toolchain. Packages show their licences here."));

    auto* panes = new QHBoxLayout;
    panes->addWidget(components);
    panes->addWidget(text, 1);
    auto* layout = new QVBoxLayout(this);
    layout->addWidget(make_label(this, "Tintype " + to_qt(install::version()), "title"));
    layout->addWidget(make_paragraph(
        this, tr("Tintype is free software under the Apache License 2.0. It comes with these works:"), "hint"));
    layout->addLayout(panes, 1);
    layout->addWidget(buttons);
    resize(880, 560);
}

void AboutDialog::present(QWidget* parent) {
    auto* dialog = new AboutDialog(install::assets() / "licences", parent);
    dialog->setAttribute(Qt::WA_DeleteOnClose);
    dialog->open();
}

} // namespace tintype
