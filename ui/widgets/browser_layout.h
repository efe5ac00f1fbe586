#pragma once

#include <QStackedWidget>
#include <QToolButton>

namespace tintype {

/// A page that shows a collection: filters above, its items in the middle, and the chosen one's details beside them.
struct BrowserLayout {
    QWidget* filters;    ///< Its parent becomes the header.
    QToolButton* places; ///< Opens a menu. It has the same parent.
    QWidgetList notices; ///< Above the stage. They and the footer have the stage's parent.
    QStackedWidget* stage;
    QWidget* footer;
    QWidget* details;

    void apply_to(QWidget* page) const;
};

} // namespace tintype
