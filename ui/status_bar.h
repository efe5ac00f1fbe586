#pragma once

#include "app/session.h"

#include <QLabel>
#include <QPushButton>
#include <QStatusBar>

namespace tintype {

/// The device and its backend, the speed and the memory in use, a hint where a graphics card lies idle, and news
/// of a release.
class StatusBar : public QStatusBar {
    Q_OBJECT

public:
    StatusBar(Session& session, QWidget* parent);

signals:
    void devicesRequested();

private:
    void showDevices();
    void showProgress(const message::Progress& progress);
    void showDevice(const QString& title);

    const DeviceList& devices_;
    QPushButton* device_;
    QLabel* speed_;
    QLabel* memory_;
    QPushButton* hint_;
};

} // namespace tintype
