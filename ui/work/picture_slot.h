#pragma once

#include "app/support/background.h"
#include "render/pipeline/settings.h"

#include <QMenu>
#include <QToolButton>

class QMimeData;

namespace tintype {

/// The file of a picture that was dropped or copied, made first if it has none. Empty if there is no picture. Throws.
std::filesystem::path picture_in(const QMimeData* mime);

/// A thumbnail that takes a picture from a file, a drop or the clipboard.
class PictureSlot : public QToolButton {
    Q_OBJECT

public:
    /// What a thumbnail shows of its picture. It runs on another thread.
    using Look = std::function<Pixels(const std::filesystem::path&)>;

    PictureSlot(const char* name, const QString& title, int side, QWidget* parent);

    const std::filesystem::path& file() const { return file_; }
    void setFile(const std::filesystem::path& file);
    /// `key` says what the look depends on, so that nothing is done again for the same.
    void setLook(const QString& key, const Look& look);

    /// Empty until it is known, and for a folder.
    QSize pictureSize() const { return size_; }
    /// Why there is no thumbnail.
    const QString& trouble() const { return trouble_; }

    void askForFile();

signals:
    /// By the user.
    void picked();
    void loaded();

protected:
    void dragEnterEvent(QDragEnterEvent* event) override;
    void dropEvent(QDropEvent* event) override;

private:
    void take(const QMimeData* mime);
    void pick(const std::filesystem::path& file);
    void load();
    void showOutcome(const QImage& thumbnail, QSize size, const QString& trouble);

    std::filesystem::path file_;
    QString lookKey_;
    Look look_;
    QSize size_;
    QString trouble_;
    bool loading_ = false;
    bool stale_ = false; ///< Another load is due after the one in hand.
    Background background_;
};

} // namespace tintype
