#pragma once

#include "app/gallery/chosen_pictures.h"
#include "app/session.h"
#include "app/studio/work.h"

#include <QWidget>

class QStackedWidget;

namespace tintype {

class DetailsPanel;
class EmptyGallery;
class GalleryFooter;
class PictureCommands;
class PictureGrid;
class PictureViewer;

/// Finds pictures, shows them, and acts on them.
class GalleryPage : public QWidget {
    Q_OBJECT

public:
    GalleryPage(Session& session, QWidget* parent);
    ~GalleryPage() override;

    Gallery& gallery() { return gallery_; }

signals:
    void reuseRequested(const tintype::PictureRecord& record);
    void variationsRequested(const tintype::PictureRecord& record);
    void workRequested(tintype::Work work, const std::vector<std::filesystem::path>& pictures);

private:
    void connectCommands(PictureCommands& commands);
    void connectViews();
    void followQueue(const JobQueue& queue);
    /// Selects it once the grid has it. False if it does not yet.
    bool goToWanted();
    void setViewing(bool viewing);
    /// Shows the viewer, the grid or why it is empty.
    void arrange();

    Gallery gallery_;
    ChosenPictures chosen_{gallery_};
    QStackedWidget* stage_ = nullptr;
    PictureGrid* grid_ = nullptr;
    EmptyGallery* empty_ = nullptr;
    PictureViewer* viewer_ = nullptr;
    GalleryFooter* footer_ = nullptr;
    DetailsPanel* details_ = nullptr;
    bool viewing_ = false;
    PictureId wanted_ = 0;
};

} // namespace tintype
