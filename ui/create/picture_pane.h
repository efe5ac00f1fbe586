#pragma once

#include "app/session.h"
#include "app/studio/work.h"

#include <QAction>
#include <QLabel>
#include <QWidget>

namespace tintype {

class RecentStrip;
class WipeView;
class WorkBar;

/// The picture that is forming or was picked, its caption and actions, and the recent pictures.
class PicturePane : public QWidget {
    Q_OBJECT

public:
    PicturePane(Session& session, QWidget* parent);

    /// Shows a picture that is not one of the recent ones.
    void showOther(const ViewedPicture& picture);

signals:
    void reuseRequested(const tintype::PictureRecord& record);
    void variationsRequested(const tintype::PictureRecord& record);
    void workRequested(tintype::Work work, const std::vector<std::filesystem::path>& pictures);
    void seedShown(std::optional<std::uint64_t> seed);
    void unsavedShown();

private:
    void watchQueue(Session& session);
    QAction* makeAction(const char* icon, const QString& text);
    void present(const ViewedPicture& picture);
    void setCaption(const PictureRecord& record, QSize size, const QString& state);
    void enableActions(bool finished);
    void dragOut();

    WipeView* view_;
    QLabel* prompt_;
    QLabel* details_;
    QWidget* caption_;
    WorkBar* work_;
    RecentStrip* strip_;
    QAction* more_;
    QAction* reuse_;
    QAction* copy_;
    QAction* reveal_;
    ViewedPicture shown_;   ///< The last finished picture.
    PictureRecord forming_; ///< Of the picture in hand.
    bool live_ = false;     ///< The view is for the picture in hand.
    bool following_ = true; ///< False while the user studies an older picture.
    bool busy_ = false;     ///< The queue has run without a break since the last picture began.
};

} // namespace tintype
