#pragma once

#include "app/session.h"

#include <QFrame>
#include <QLabel>
#include <QPushButton>

namespace tintype {

class DownloadStatus;

/// Until a full model is installed, offers the best one for this computer, and makes it current once it is here.
class FirstModelOffer : public QFrame {
    Q_OBJECT

public:
    FirstModelOffer(Session& session, QWidget* parent);

private:
    /// The one that was accepted, even before a restart; else the best, if one is needed.
    Suggestion offer() const;
    bool needed() const;
    void refresh();

    Session& session_;
    QLabel* title_;
    QLabel* facts_;
    QPushButton* get_;
    DownloadStatus* status_;
};

} // namespace tintype
