#include "ui/create/create_page.h"

#include "app/studio/reuse.h"
#include "app/support/text.h"
#include "ui/create/create_column.h"
#include "ui/create/create_form.h"
#include "ui/create/picture_pane.h"
#include "ui/devices/notice_banner.h"
#include "ui/queue/queue_banner.h"
#include "ui/queue/queue_column.h"
#include "ui/widgets/banner.h"
#include "ui/work/paint_editor.h"

#include <QBoxLayout>
#include <QStackedWidget>

namespace tintype {

CreatePage::CreatePage(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), column_(new CreateColumn(session, this)), banner_(new Banner(this)),
      middle_(new QStackedWidget(this)), pane_(new PicturePane(session, middle_)), editor_(new PaintEditor(middle_)) {
    middle_->addWidget(pane_);
    middle_->addWidget(editor_);
    auto* stage = new QFrame(this);
    stage->setObjectName("stage");
    auto* middle = new QVBoxLayout(stage);
    middle->setContentsMargins(16, 16, 16, 8);
    middle->setSpacing(12);
    auto* trouble = new QueueBanner(session, this);
    middle->addWidget(banner_);
    middle->addWidget(trouble);
    middle->addWidget(new NoticeBanner(session.queue, this));
    middle->addWidget(middle_, 1);

    auto* layout = new QHBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(column_);
    layout->addWidget(stage, 1);
    auto* queue = new QueueColumn(session, this);
    layout->addWidget(queue);
    setFocusProxy(column_);

    connect(column_, &CreateColumn::queued, this, [this](const QStringList& warnings) {
        warnings.isEmpty() ? banner_->hide() : banner_->showNote(warnings.first(), warnings.mid(1, 3).join('\n'));
    });
    connect(column_, &CreateColumn::refused, this, [this](const Error& error) { banner_->showError(error); });
    connect(queue, &QueueColumn::editRequested, column_, &CreateColumn::edit);
    connect(pane_, &PicturePane::seedShown, &column_->form(), &CreateForm::offerSeed);
    connect(pane_, &PicturePane::variationsRequested, this, &CreatePage::moreLike);
    connect(pane_, &PicturePane::reuseRequested, this, &CreatePage::restore);
    connect(pane_, &PicturePane::unsavedShown, trouble, &QueueBanner::remindOfUnsaved);
    connect(&session.models, &ModelLibrary::currentChanged, this, [this] {
        if (banner_->property("role") == "warning")
            banner_->hide();
    });
    connect(&session.models, &ModelLibrary::refused, this, [this](const Error& error) {
        banner_->showError(error, {tr("Open another model…"), [this] { column_->form().askForModel(); }});
    });
    const auto notKept = [this, trouble](const Error& error) {
        if (trouble->isHidden() ||
            trouble->property("role") != "warning") // A full disk fails this too, and the picture matters more.
            banner_->showError(error);
    };
    connect(&session.preferences, &PreferenceStore::failed, this, notKept);
    connect(column_, &CreateColumn::notKept, this, notKept);
    connectPainting();
}

void CreatePage::open(const std::filesystem::path& path) {
    background_.run([path] { return view_picture(path); },
                    [this, path](const std::optional<ViewedPicture>& picture) {
                        if (!picture)
                            return session_.models.choose(path);
                        stopPainting();
                        pane_->showOther(*picture);
                        restore(picture->record);
                    },
                    [this](const Error& error) { banner_->showError(error); });
}

void CreatePage::use(const LibraryEntry& entry) {
    column_->form().use(entry);
}

void CreatePage::restore(const PictureRecord& record) {
    if (!record.has_settings())
        return banner_->showNote(tr("This picture holds no settings that Tintype can read."),
                                 tr("Many sites and editors remove them. The buttons under it work all the same."));
    const auto& current = session_.models.current();
    background_.run(
        [record, preferences = session_.preferences.get(), library = session_.models.library(),
         model = current ? current->info.path : ""] {
            return reuse_of(record, model.empty() ? usual_model(preferences).path : model, preferences, library);
        },
        [this, record](Reuse reuse) {
            const FormState before = column_->form().state();
            reuse.form.advanced_open = before.advanced_open;
            reuse.form.batch.prompt_list = before.batch.prompt_list;
            reuse.form.batch.across = before.batch.across;
            reuse.form.batch.down = before.batch.down;
            column_->form().setState(reuse.form);
            showVerdict(record, reuse.verdict);
        },
        [this](const Error& error) { banner_->showError(error); });
}

void CreatePage::showVerdict(const PictureRecord& record, const Verdict& verdict) {
    if (verdict.exact() && record.app == "Tintype")
        return banner_->hide();
    QStringList lines;
    for (const auto& [title, phrases] : {std::pair{tr("Will match: %1."), verdict.same},
                                         {tr("Will differ: %1."), verdict.different},
                                         {tr("Missing: %1."), verdict.missing}})
        if (!phrases.isEmpty())
            lines << title.arg(phrases.join("; ").left(600));
    const QString app = record.app.value_or(tr("another app")).left(40);
    banner_->showNote(verdict.exact() ? tr("The settings from %1 are filled in.").arg(app)
                                      : tr("The settings from %1 are filled in, but the picture will differ.").arg(app),
                      lines.join('\n'));
}

void CreatePage::moreLike(const PictureRecord& record) {
    background_.run([record, preferences = session_.preferences.get(),
                     library = session_.models.library()] { return more_like(record, preferences, library); },
                    [this](Job job) { column_->enqueue(std::move(job)); },
                    [this](const Error& error) { banner_->showError(error); });
}

} // namespace tintype
