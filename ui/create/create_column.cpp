#include "ui/create/create_column.h"

#include "app/batch/model_finder.h"
#include "app/batch/template_marks.h"
#include "app/support/durations.h"
#include "app/support/text.h"
#include "ui/batch/batch_dialog.h"
#include "ui/create/create_form.h"
#include "ui/downloads/first_model_offer.h"
#include "ui/queue/confirm_removal.h"
#include "ui/widgets/controls.h"

#include <QGridLayout>
#include <QShortcut>

namespace tintype {

CreateColumn::CreateColumn(Session& session, QWidget* parent)
    : QWidget(parent), session_(session), form_(new CreateForm(session.models, studio_, this)),
      outlook_(make_paragraph(this)), fit_(make_paragraph(this, {}, "hint")),
      generate_(make_button(this, {}, "primary")), batch_(make_button(this, tr("Batch…"))),
      cancel_(make_button(this, {})) {
    form_->placeUnderModel(new FirstModelOffer(session, form_));
    outlook_->setObjectName("outlook");
    outlook_->hide();
    fit_->setObjectName("fit");
    fit_->hide();
    generate_->setObjectName("generate");
    generate_->setToolTip(tr("Ctrl+Enter"));
    batch_->setObjectName("batch");
    batch_->setToolTip(tr("Choices and wildcards, a list of prompts, or a grid (Ctrl+B)"));
    cancel_->setObjectName("cancel");

    auto* buttons = new QGridLayout;
    buttons->setContentsMargins(16, 8, 16, 14);
    buttons->setSpacing(8);
    buttons->addWidget(outlook_, 0, 0, 1, 2);
    buttons->addWidget(fit_, 1, 0, 1, 2);
    buttons->addWidget(generate_, 2, 0, 1, 2);
    buttons->addWidget(batch_, 3, 0);
    buttons->addWidget(cancel_, 3, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(0);
    layout->addWidget(form_, 1);
    layout->addLayout(buttons);
    setFixedWidth(std::max(350, 22 * fontMetrics().height()));
    setFocusProxy(form_);

    for (const Qt::Key key : {Qt::Key_Return, Qt::Key_Enter})
        connect(new QShortcut(Qt::CTRL | key, this), &QShortcut::activated, generate_, &QPushButton::click);
    connect(new QShortcut(Qt::CTRL | Qt::Key_B, this), &QShortcut::activated, batch_, &QPushButton::click);
    connect(generate_, &QPushButton::clicked, this, &CreateColumn::generate);
    connect(batch_, &QPushButton::clicked, this, &CreateColumn::openBatchDialog);
    connect(cancel_, &QPushButton::clicked, this, &CreateColumn::cancel);
    connect(&session.queue, &JobQueue::stateChanged, this, &CreateColumn::refresh);
    connect(&session.forecasts, &Forecasts::changed, this, &CreateColumn::refresh);
    connect(&session.pace, &Pace::changed, this, &CreateColumn::refresh);
    for (const StateFile* file : {&studio_.form_file, &studio_.history.file, &studio_.styles.file})
        connect(file, &StateFile::failed, this, &CreateColumn::notKept);

    settling_.setSingleShot(true);
    settling_.setInterval(std::chrono::milliseconds(150));
    connect(&settling_, &QTimer::timeout, this, &CreateColumn::settle);
    const auto forget = [this] { finder_.reset(); };
    connect(&session.models, &ModelLibrary::modelsChanged, this, forget);
    connect(&session.preferences, &PreferenceStore::changed, this, forget);
    connect(form_, &CreateForm::changed, this, [this] {
        settling_.start();
        refresh();
    });
    if (const std::optional kept = studio_.form())
        form_->setState(*kept);
    refresh();
}

CreateColumn::~CreateColumn() {
    if (form_->ready() && !editing_)
        studio_.keep(form_->state());
}

Batch CreateColumn::batchToGenerate() const {
    Batch batch = form_->state().resolved(studio_.styles);
    if (!editing_) {
        batch.prompt_list.clear();
        batch.across = batch.down = {};
    }
    return batch;
}

void CreateColumn::generate() {
    try {
        background_.run([batch = batchToGenerate(), preferences = session_.preferences.get(),
                         library = session_.models.library()] { return expand(batch, preferences, library); },
                        [this, typed = form_->state().prompts()](Job job) { submit(std::move(job), typed); },
                        [this](const Error& error) { emit refused(error); });
    } catch (const Error& error) {
        emit refused(error);
    }
}

void CreateColumn::openBatchDialog() {
    try {
        const Batch given = form_->state().resolved(studio_.styles);
        auto* dialog = new BatchDialog(session_, given, this);
        dialog->setAttribute(Qt::WA_DeleteOnClose);
        connect(dialog, &BatchDialog::batchChanged, this, [this, given, opened = form_->state()](const Batch& batch) {
            FormState state = opened;
            state.batch.count = batch.count;
            state.batch.draw_choices = batch.draw_choices;
            state.batch.prompt_list = batch.prompt_list;
            state.batch.across = batch.across;
            state.batch.down = batch.down;
            if (batch.settings.prompt != given.settings.prompt) { // It has the styles in it.
                state.batch.settings.prompt = batch.settings.prompt;
                state.batch.settings.negative = batch.settings.negative;
                state.styles.clear();
            }
            form_->setState(state);
        });
        connect(dialog, &BatchDialog::queued, this, [this](const Job& job) { submit(job, form_->state().prompts()); });
        dialog->open();
    } catch (const Error& error) {
        emit refused(error);
    }
}

void CreateColumn::submit(Job job, const Prompts& typed) {
    studio_.history.add(typed);
    if (editing_)
        job.id = editing_->job;
    enqueue(std::move(job));
    stopEditing();
}

void CreateColumn::enqueue(Job job) {
    job.choice = session_.choice();
    job.destination = session_.destination();
    if (job.destination.format == PictureFormat::webp && job.runs.front().settings.dpi > 0) // It has no place for that.
        job.destination.format = PictureFormat::png;
    try {
        const JobId replaced = job.id;
        const QStringList warnings = job.warnings;
        replaced != 0 ? session_.queue.replace(replaced, std::move(job)) : session_.queue.add(std::move(job));
        emit queued(std::exchange(warned_, warnings) == warnings ? QStringList() : warnings);
    } catch (const Error& error) {
        emit refused(error);
    }
}

void CreateColumn::cancel() {
    if (editing_)
        return stopEditing();
    if (const QueueEntry* job = session_.queue.jobInHand())
        confirm_removal(this, tr("Stop this job?"), job->count() - job->saved_count(),
                        [this, id = job->id()] { session_.queue.remove(id); });
}

void CreateColumn::edit(const Job& job) {
    editing_ = {job.id, editing_ ? editing_->before : form_->state()};
    FormState state = form_for(batch_from_stored(job.recipe));
    state.advanced_open = editing_->before.advanced_open;
    form_->setState(state);
    setFocus();
    if (job.sheet || !state.batch.prompt_list.isEmpty())
        openBatchDialog();
}

void CreateColumn::stopEditing() {
    if (const std::optional ended = std::exchange(editing_, {}))
        form_->setState(ended->before);
}

void CreateColumn::settle() {
    if (!form_->ready())
        return;
    if (!editing_)
        studio_.keep(form_->state());
    const auto tell = [this](const QString& text, const char* role) {
        outlook_->setText(text.left(300));
        outlook_->setVisible(!text.isEmpty());
        set_role(outlook_, role);
        refresh();
    };
    const auto warn = [this, tell](const Error& error) {
        forecast_.reset();
        form_->showTagged({});
        tell(form_->lacksParts() ? QString() : to_qt(error.what()), "warning");
    };
    if (!finder_)
        finder_ = std::make_shared<ModelFinder>(session_.preferences.get(), session_.models.library());
    try {
        background_.run([batch = batchToGenerate(), finder = finder_] { return forecast(batch, *finder, 1); },
                        [this, tell](const Forecast& found) {
                            forecast_ = found;
                            form_->showChoices(found.has_choices);
                            form_->showTagged(found.first.front());
                            const QString first = to_qt(found.first.front().settings.prompt).simplified();
                            tell(found.has_choices
                                     ? tr("For example: %1").arg(first.size() > 90 ? first.left(89) + u'…' : first)
                                     : QString(),
                                 "hint");
                        },
                        [this, warn](const Error& error) {
                            // Too many combinations are no fault if they are drawn.
                            const Prompts typed = form_->state().prompts();
                            form_->showChoices(!template_marks(typed.prompt + '\n' + typed.negative).empty());
                            warn(error);
                        });
    } catch (const Error& error) {
        warn(error);
    }
}

void CreateColumn::refresh() {
    const int count = forecast_ ? forecast_->count : 1;
    QStringList parts{editing_ ? tr("Update the job") : count > 1 ? tr("Generate %L1").arg(count) : tr("Generate")};
    const std::optional measured = forecast_ ? session_.pace.estimate(forecast_->work) : std::nullopt;
    const std::optional foreseen = forecast_ && !measured ? session_.foresee(forecast_->work) : std::nullopt;
    if (measured || (foreseen && foreseen->fit != PictureForecast::Fit::too_large))
        parts << duration_text(measured ? *measured : foreseen->seconds);
    const bool tight = foreseen && (foreseen->fit != PictureForecast::Fit::fits || foreseen->reads_disk);
    fit_->setText(tight ? fit_text(*foreseen, *session_.devices.current()) : QString());
    fit_->setVisible(tight);
    generate_->setText(parts.join("  ·  "));
    generate_->setEnabled(form_->ready() && !form_->lacksParts());
    batch_->setEnabled(generate_->isEnabled());
    cancel_->setText(editing_ ? tr("Leave it as it was") : tr("Cancel"));
    cancel_->setToolTip(editing_ ? QString() : tr("Stop the job in hand."));
    cancel_->setEnabled(editing_ || session_.queue.running());
}

} // namespace tintype
