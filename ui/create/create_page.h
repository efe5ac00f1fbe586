#pragma once

#include "app/session.h"
#include "app/studio/work.h"

#include <QWidget>

class QStackedWidget;

namespace tintype {

class Banner;
class CreateColumn;
class ControlRow;
class PaintEditor;
class PicturePane;
struct Verdict;

/// The form, the picture and the queue, and what to tell the user when something goes wrong among them.
class CreatePage : public QWidget {
    Q_OBJECT

public:
    CreatePage(Session& session, QWidget* parent);

    /// A picture is shown and its settings restored; anything else is chosen as the model.
    void open(const std::filesystem::path& path);
    /// Chooses a model, a VAE or a text encoder, adds a LoRA, or puts an embedding's name into the prompt.
    void use(const LibraryEntry& entry);
    /// Fills in the form, and tells how close the result will come.
    void restore(const PictureRecord& record);
    /// Queues variations, and leaves the form as it is.
    void moreLike(const PictureRecord& record);
    /// Sets the form up for it, or for enlarging, which alone takes several pictures, asks how.
    void work(Work work, const std::vector<std::filesystem::path>& pictures);

private:
    void connectPainting();
    void paintMask(Work work);
    void drawControl(ControlRow* row);
    void stopPainting();
    void paste();
    void showVerdict(const PictureRecord& record, const Verdict& verdict);

    Session& session_;
    CreateColumn* column_;
    Banner* banner_;
    QStackedWidget* middle_;
    PicturePane* pane_;
    PaintEditor* editor_;
    std::filesystem::path masked_; ///< The picture under the editor, if that shows a mask.
    Background background_;
};

} // namespace tintype
