#include "ui/create/create_page.h"

#include "app/pictures/loader.h"
#include "ui/create/create_column.h"
#include "ui/create/create_form.h"
#include "ui/create/picture_pane.h"
#include "ui/widgets/banner.h"
#include "ui/work/control_row.h"
#include "ui/work/enlarge_dialog.h"
#include "ui/work/paint_editor.h"
#include "ui/work/picture_slot.h"
#include "ui/work/source_fold.h"

#include <QApplication>
#include <QClipboard>
#include <QPointer>
#include <QShortcut>
#include <QStackedWidget>

// The page's part in work on a picture.
namespace tintype {

void CreatePage::connectPainting() {
    CreateForm& form = column_->form();
    connect(pane_, &PicturePane::workRequested, this, &CreatePage::work);
    connect(&form.source(), &SourceFold::paintRequested, this, [this] { paintMask(Work::inpaint); });
    connect(&form, &CreateForm::drawRequested, this, &CreatePage::drawControl);
    connect(editor_, &PaintEditor::closed, this, &CreatePage::stopPainting);
    connect(editor_, &PaintEditor::failed, this, [this](const Error& error) { banner_->showError(error); });
    connect(column_, &CreateColumn::queued, this, &CreatePage::stopPainting);
    connect(&form, &CreateForm::changed, this, [this, &form] {
        if (!masked_.empty() && masked_ != form.source().source().image)
            stopPainting();
    });
    new QShortcut(QKeySequence::Paste, this, this, &CreatePage::paste, Qt::WidgetWithChildrenShortcut);
}

void CreatePage::work(Work work, const std::vector<std::filesystem::path>& pictures) {
    if (pictures.empty() || !column_->form().ready())
        return;
    if (work == Work::enlarge) {
        auto* dialog = new EnlargeDialog(session_, pictures, this);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog, &EnlargeDialog::queued, column_, &CreateColumn::enqueue);
        return dialog->open();
    }
    background_.run(
        [work, picture = pictures.front(), now = column_->form().state(), preferences = session_.preferences.get(),
         library = session_.models.library()] { return form_for_work(work, picture, now, preferences, library); },
        [this, work](const FormState& form) {
            banner_->hide();
            column_->form().setState(form);
            if (work == Work::inpaint || work == Work::extend)
                paintMask(work);
            else
                column_->setFocus();
            if (work == Work::instruct)
                banner_->showNote(tr("Write in the prompt what to change."),
                                  tr("For example: make it night, and keep all else."));
            else
                column_->form().revealWork();
        },
        [this](const Error& error) { banner_->showError(error); });
}

void CreatePage::paintMask(Work work) {
    SourceFold& fold = column_->form().source();
    masked_ = fold.source().image;
    editor_->editMask(fold.source(),
                      work == Work::extend ? tr("Drag a handle outwards, describe the whole scene, and press Generate.")
                                           : tr("Paint over what should change, describe it, and press Generate."),
                      std::bind_front(&SourceFold::setRepainted, &fold));
    middle_->setCurrentWidget(editor_);
}

void CreatePage::drawControl(ControlRow* row) {
    const Settings settings = column_->form().state().batch.settings;
    const Control control = row->control();
    const bool traces = control.edges || control.picture.empty();
    const QSize drawn(settings.width, settings.height), repainted = column_->form().source().pictureSize();
    masked_.clear();
    editor_->draw(
        settings.source.repaints() && !repainted.isEmpty() ? repainted.scaled(drawn, Qt::KeepAspectRatioByExpanding)
                                                           : drawn,
        traces && !control.picture.empty() ? control.picture : settings.source.image, traces ? "" : control.picture,
        [row = QPointer(row)](const std::filesystem::path& file, const Margins&) {
            if (row)
                row->setDrawing(file);
        });
    middle_->setCurrentWidget(editor_);
}

void CreatePage::stopPainting() {
    masked_.clear();
    middle_->setCurrentWidget(pane_);
}

void CreatePage::paste() try {
    if (const std::filesystem::path file = picture_in(QApplication::clipboard()->mimeData()); is_picture_file(file))
        open(file);
} catch (const Error& error) {
    banner_->showError(error);
}

} // namespace tintype
