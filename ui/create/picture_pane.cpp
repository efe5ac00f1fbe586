#include "ui/create/picture_pane.h"

#include "app/pictures/image.h"
#include "app/support/text.h"
#include "ui/create/recent_strip.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/work/wipe_view.h"
#include "ui/work/work_bar.h"

#include <QApplication>
#include <QClipboard>
#include <QDesktopServices>
#include <QDrag>
#include <QGridLayout>
#include <QMimeData>

namespace tintype {
namespace {

QSize size_of(const PictureRecord& record) {
    return {record.width.value(), record.height.value()};
}

QString stage_text(const message::Progress& progress) {
    switch (progress.stage) {
    case message::Progress::Stage::loading:
        return PicturePane::tr("Loading the model…");
    case message::Progress::Stage::encoding:
        return PicturePane::tr("Reading the prompt…");
    case message::Progress::Stage::sampling:
        return PicturePane::tr("Step %1 of %2").arg(progress.step).arg(progress.steps);
    case message::Progress::Stage::enlarging:
        return PicturePane::tr("Enlarging…");
    case message::Progress::Stage::decoding:
        break;
    }
    return PicturePane::tr("Developing…");
}

} // namespace

PicturePane::PicturePane(Session& session, QWidget* parent)
    : QWidget(parent), view_(new WipeView(this)), prompt_(new ElidedLabel(this, "heading")),
      details_(new ElidedLabel(this, "hint")), caption_(new QWidget(this)), work_(new WorkBar(6, this)),
      strip_(new RecentStrip(session.recent, this)), more_(makeAction("more-like", tr("More like this"))),
      reuse_(makeAction("reuse", tr("Use these settings"))), copy_(makeAction("copy", tr("Copy the picture"))),
      reveal_(makeAction("folder", tr("Show in folder"))) {
    copy_->setShortcut(QKeySequence::Copy);
    view_->insertAction(more_, view_->compare);
    view_->setContextMenuPolicy(Qt::ActionsContextMenu);

    auto* caption = new QGridLayout(caption_);
    caption->setContentsMargins(4, 0, 0, 0);
    caption->setSpacing(2);
    caption->addWidget(prompt_, 0, 0);
    caption->addWidget(details_, 1, 0);
    caption->setColumnStretch(0, 1);
    for (QAction* action : view_->actions())
        caption->addWidget(make_tool_button(this, action), 0, caption->columnCount(), 2, 1);
    auto* layout = new QVBoxLayout(this);
    layout->setContentsMargins({});
    layout->setSpacing(10);
    layout->addWidget(view_, 1);
    layout->addWidget(caption_);
    layout->addWidget(work_);
    layout->addWidget(strip_);

    connect(work_, &WorkBar::chosen, this, [this](Work work) { emit workRequested(work, {shown_.path}); });
    connect(more_, &QAction::triggered, this, [this] { emit variationsRequested(shown_.record); });
    connect(reuse_, &QAction::triggered, this, [this] { emit reuseRequested(shown_.record); });
    connect(copy_, &QAction::triggered, this, [this] { QApplication::clipboard()->setImage(shown_.image); });
    connect(reveal_, &QAction::triggered, this,
            [this] { QDesktopServices::openUrl(QUrl::fromLocalFile(path_to_qt(shown_.path.parent_path()))); });
    connect(view_, &PictureView::draggedOut, this, &PicturePane::dragOut);
    connect(strip_, &RecentStrip::picked, &session.recent, &RecentPictures::view);
    connect(strip_, &RecentStrip::picked, this, [this](int row) { following_ = row == 0; });
    connect(&session.recent, &RecentPictures::viewed, this, &PicturePane::present);
    connect(&session.recent, &RecentPictures::rescued, this, [this, &session](int row) {
        strip_->mark(row);
        session.recent.view(row);
    });
    watchQueue(session);
    present({});
}

void PicturePane::watchQueue(Session& session) {
    const JobQueue* queue = &session.queue;
    connect(queue, &JobQueue::rowsInserted, this, [this] { following_ = true; });
    connect(queue, &JobQueue::started, this, [this, &session](const Run& picture) {
        forming_ = record_of(picture);
        live_ = following_;
        // In a run of pictures, a finished one stays in view until there is something of the next to see.
        if (std::exchange(busy_, true) || !live_)
            return;
        view_->setImage({}, size_of(forming_));
        view_->setProgress(0);
        setCaption(forming_, size_of(forming_),
                   session.check.running() ? tr("Waiting for the device check…") : tr("Starting…"));
        strip_->mark(-1);
        enableActions(false);
    });
    connect(queue, &JobQueue::progressed, this, [this](const message::Progress& progress) {
        if (!live_ || copy_->isEnabled())
            return;
        const bool decoding = progress.stage == message::Progress::Stage::decoding;
        view_->setProgress(decoding ? 1 : double(progress.step) / std::max(1, progress.steps));
        setCaption(forming_, size_of(forming_), stage_text(progress));
    });
    connect(queue, &JobQueue::previewed, this, [this](const Pixels& pixels) {
        if (!live_)
            return;
        view_->setImage(to_image(pixels), size_of(forming_));
        strip_->mark(-1);
        enableActions(false);
    });
    connect(queue, &JobQueue::stateChanged, this, [this, queue] {
        busy_ = busy_ && queue->running();
        if (live_ && !queue->running())
            present(shown_);
    });

    const auto finish = [this, &session](const SharedPicture& picture, const std::filesystem::path& path) {
        session.recent.add(picture, path);
        if (!following_ && !path.empty())
            return;
        strip_->mark(0);
        present({to_image(picture->pixels), picture->record, path});
    };
    connect(queue, &JobQueue::saved, this,
            [finish](const SharedPicture& picture, const Saved& file) { finish(picture, file.path); });
    connect(queue, &JobQueue::saveFailed, this, [finish](const SharedPicture& picture) { finish(picture, {}); });
}

QAction* PicturePane::makeAction(const char* icon, const QString& text) {
    auto* action = new QAction(named_icon(icon), text, this);
    action->setObjectName(icon);
    view_->addAction(action);
    return action;
}

void PicturePane::showOther(const ViewedPicture& picture) {
    following_ = false;
    strip_->mark(-1);
    present(picture);
}

void PicturePane::present(const ViewedPicture& picture) {
    shown_ = picture;
    live_ = false;
    view_->setImage(shown_.image, shown_.image.size());
    view_->setProgress({});
    setCaption(shown_.record, shown_.image.size(), shown_.path.empty() ? tr("Not saved") : QString());
    enableActions(!shown_.image.isNull());
    emit seedShown(shown_.record.seed);
    if (!shown_.image.isNull() && shown_.path.empty())
        emit unsavedShown();
}

void PicturePane::setCaption(const PictureRecord& record, QSize size, const QString& state) {
    QStringList details{state, record.model.value_or(""), QString("%1 × %2").arg(size.width()).arg(size.height()),
                        record.seed ? tr("seed %1").arg(*record.seed) : ""};
    details.removeAll("");
    prompt_->setText(record.prompt.value_or("").simplified());
    details_->setText(details.join("  ·  "));
    caption_->setVisible(!size.isEmpty());
    work_->setVisible(!size.isEmpty());
}

void PicturePane::enableActions(bool finished) {
    more_->setEnabled(finished && shown_.record.seed);
    reuse_->setEnabled(finished && shown_.record.has_settings());
    copy_->setEnabled(finished);
    reveal_->setEnabled(finished && !shown_.path.empty());
    work_->offerFor(reveal_->isEnabled() ? 1 : 0);
    view_->setRecord(finished ? shown_.record : PictureRecord());
}

void PicturePane::dragOut() {
    if (!copy_->isEnabled())
        return;
    auto mime = std::make_unique<QMimeData>();
    if (shown_.path.empty())
        mime->setImageData(shown_.image);
    else
        mime->setUrls({QUrl::fromLocalFile(path_to_qt(shown_.path))});
    auto* drag = new QDrag(this);
    drag->setMimeData(mime.release());
    drag->setPixmap(QPixmap::fromImage(shown_.image.scaled(96, 96, Qt::KeepAspectRatio, Qt::SmoothTransformation)));
    drag->exec(Qt::CopyAction);
}

} // namespace tintype
