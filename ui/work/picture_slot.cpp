#include "ui/work/picture_slot.h"

#include "app/pictures/image.h"
#include "app/pictures/kept_pictures.h"
#include "app/pictures/loader.h"
#include "app/support/text.h"
#include "ui/theme/theme.h"
#include "ui/widgets/controls.h"
#include "ui/widgets/file_dialogs.h"

#include <QApplication>
#include <QClipboard>
#include <QDropEvent>
#include <QMimeData>

namespace tintype {

std::filesystem::path picture_in(const QMimeData* mime) {
    if (mime && mime->urls().value(0).isLocalFile())
        return path_from_qt(mime->urls().first().toLocalFile());
    const QImage image = mime ? mime->imageData().value<QImage>() : QImage();
    return image.isNull() ? std::filesystem::path() : keep_image(image, "pasted");
}

PictureSlot::PictureSlot(const char* name, const QString& title, int side, QWidget* parent)
    : QToolButton(parent), look_([](const std::filesystem::path& file) { return load_picture(file); }) {
    setObjectName(name);
    setAccessibleName(title);
    setProperty("role", "slot");
    setIconSize({side, side});
    setAcceptDrops(true);
    setPopupMode(InstantPopup);
    setMenu(new QMenu(this));
    menu()->addAction(tr("Choose a picture…"), this, &PictureSlot::askForFile);
    menu()->addAction(tr("Paste"), this, [this] { take(QApplication::clipboard()->mimeData()); });
    menu()->addAction(tr("Remove"), this, [this] { pick({}); });
    showOutcome({}, {}, {});
}

void PictureSlot::setFile(const std::filesystem::path& file) {
    if (std::exchange(file_, file) == file)
        return;
    showOutcome({}, {}, {});
    load();
}

void PictureSlot::setLook(const QString& key, const Look& look) {
    look_ = look;
    if (std::exchange(lookKey_, key) != key)
        load();
}

void PictureSlot::askForFile() {
    ask_for_path(
        this, QFileDialog::ExistingFile, accessibleName(), path_to_qt(file_.parent_path()),
        [this](const QString& path) { pick(path_from_qt(path)); },
        tr("Pictures (%1)").arg(picture_patterns().join(' ')));
}

void PictureSlot::pick(const std::filesystem::path& file) {
    setFile(file);
    emit picked();
}

void PictureSlot::take(const QMimeData* mime) try {
    if (const std::filesystem::path file = picture_in(mime); !file.empty())
        pick(file);
} catch (const Error& error) {
    showOutcome({}, {}, to_qt(with_fix(error)));
    emit loaded();
}

void PictureSlot::load() {
    stale_ = loading_;
    if (file_.empty() || std::exchange(loading_, true))
        return;
    const auto finish = [this](const QImage& thumbnail, QSize size, const QString& trouble) {
        loading_ = false;
        if (stale_)
            return load();
        showOutcome(thumbnail, size, trouble);
        emit loaded();
    };
    background_.run(
        [file = file_, look = look_, room = iconSize() * devicePixelRatio()] {
            if (QFileInfo(path_to_qt(file)).isDir())
                return std::pair(QImage(), QSize());
            return std::pair(to_image(look(file)).scaled(room, Qt::KeepAspectRatio, Qt::SmoothTransformation),
                             picture_size(file));
        },
        [finish](const std::pair<QImage, QSize>& found) { finish(found.first, found.second, {}); },
        [finish](const Error& error) { finish({}, {}, to_qt(with_fix(error)).simplified()); });
}

void PictureSlot::showOutcome(const QImage& thumbnail, QSize size, const QString& trouble) {
    size_ = size;
    trouble_ = trouble;
    setIcon(thumbnail.isNull() ? named_icon("slot") : QPixmap::fromImage(thumbnail));
    setToolTip(file_.empty() ? tr("Drop a picture here, or click to choose or paste one.")
                             : plain_tip(path_to_qt(file_)));
}

void PictureSlot::dragEnterEvent(QDragEnterEvent* event) {
    if (event->mimeData()->urls().value(0).isLocalFile() || event->mimeData()->hasImage())
        event->accept();
}

void PictureSlot::dropEvent(QDropEvent* event) {
    event->setDropAction(Qt::CopyAction);
    event->accept();
    take(event->mimeData());
}

} // namespace tintype
