#pragma once

#include "app/session.h"

#include <QLabel>
#include <QStatusBar>

namespace tintype {

/// The device and its backend, the speed and the memory in use.
class StatusBar : public QStatusBar {
    Q_OBJECT

public:
    StatusBar(Session& session, QWidget* parent);

private:
    void showDevices(const message::Reply& reply);
    void showProgress(const message::Progress& progress);

    QLabel* device_;
    QLabel* speed_;
    QLabel* memory_;
};

} // namespace tintype
