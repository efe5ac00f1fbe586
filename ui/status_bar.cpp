#include "ui/status_bar.h"

#include "app/devices/device_text.h"
#include "app/support/numbers.h"
#include "app/support/text.h"
#include "ui/widgets/controls.h"

#include <QDesktopServices>

namespace tintype {
namespace {

bool is_usable_gpu(const DeviceEntry& device) {
    return device.usable && device.kind != "cpu" && device.kind != "software";
}

QPushButton* make_release_button(QWidget* parent, const ReleaseCheck& releases) {
    QPushButton* button = make_button(parent, {});
    button->setObjectName("newerRelease");
    button->hide();
    QObject::connect(button, &QPushButton::clicked, [&releases] { QDesktopServices::openUrl(releases.newer()); });
    QObject::connect(&releases, &ReleaseCheck::changed, button, [button, &releases] {
        button->setText(StatusBar::tr("%1 Get it…").arg(releases.outcome()));
        button->setVisible(!releases.newer().isEmpty());
    });
    return button;
}

} // namespace

StatusBar::StatusBar(Session& session, QWidget* parent)
    : QStatusBar(parent), devices_(session.devices), device_(make_button(this, {})), speed_(make_label(this)),
      memory_(make_label(this)), hint_(make_button(this, tr("No graphics card can be used. See why…"), "warning")) {
    setSizeGripEnabled(false);
    device_->setObjectName("device");
    device_->setAccessibleDescription(tr("The device in use. Opens the Devices page."));
    speed_->setObjectName("speed");
    hint_->setObjectName("deviceHint");
    for (QWidget* widget : QWidgetList{device_, speed_, memory_})
        addWidget(widget);
    addPermanentWidget(hint_);
    addPermanentWidget(make_release_button(this, session.releases));

    for (const QPushButton* button : {device_, hint_})
        connect(button, &QPushButton::clicked, this, &StatusBar::devicesRequested);
    connect(&session.queue, &JobQueue::progressed, this, &StatusBar::showProgress);
    connect(&session.devices, &DeviceList::changed, this, &StatusBar::showDevices);
    showDevices();
}

void StatusBar::showDevices() {
    const DeviceOverview& overview = devices_.overview();
    hint_->setVisible(!overview.advice.empty() && std::ranges::none_of(overview.devices, is_usable_gpu));
    if (const DeviceEntry* device = devices_.current()) {
        showDevice(device_title(*device));
        device_->setToolTip(plain_tip(to_qt(device->reason)));
    } else if (devices_.busy()) {
        showDevice(tr("Looking for devices…"));
    } else {
        showDevice(devices_.overrideIsGone() ? tr("The chosen device is gone") : tr("No usable device"));
    }
    set_role(device_, devices_.current() || devices_.busy() ? "" : "warning");
}

void StatusBar::showProgress(const message::Progress& progress) {
    if (!progress.device_name.empty())
        showDevice(device_title(progress.device_name, progress.backend));
    if (const double rate = progress.steps_per_second; rate > 0)
        speed_->setText(rate >= 1 ? tr("%1 steps/s").arg(rate, 0, 'f', 1) : tr("%1 s/step").arg(1 / rate, 0, 'f', 1));
    if (progress.total_bytes > 0)
        memory_->setText(tr("%1 of %2").arg(bytes_text(progress.used_bytes), bytes_text(progress.total_bytes)));
}

void StatusBar::showDevice(const QString& title) {
    const QString before = device_->text();
    set_button_text(device_, title);
    if (device_->text() == before)
        return;
    // These told of the device before.
    device_->setToolTip({});
    speed_->clear();
    memory_->clear();
}

} // namespace tintype
