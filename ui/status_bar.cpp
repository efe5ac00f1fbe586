#include "ui/status_bar.h"

#include "app/support/numbers.h"
#include "app/support/text.h"
#include "ui/widgets/controls.h"

#include <QPointer>

namespace tintype {
namespace {

QString device_text(const std::string& name, const std::string& backend) {
    return to_qt(name) + ", " + (backend == "vulkan" ? "Vulkan" : to_qt(backend).toUpper());
}

} // namespace

StatusBar::StatusBar(Session& session, QWidget* parent)
    : QStatusBar(parent), device_(make_label(this, tr("Looking for devices…"))), speed_(make_label(this)),
      memory_(make_label(this)) {
    setSizeGripEnabled(false);
    device_->setObjectName("device");
    speed_->setObjectName("speed");
    for (QLabel* label : {device_, speed_, memory_})
        addWidget(label);

    connect(&session.queue, &JobQueue::progressed, this, &StatusBar::showProgress);
    // Asking now also has the worker warm by the first picture.
    session.worker.send(message::ListDevices{}, [self = QPointer(this)](const message::Reply& reply) {
        if (self)
            self->showDevices(reply);
    });
}

void StatusBar::showDevices(const message::Reply& reply) {
    if (const auto* failed = std::get_if<message::Failed>(&reply)) {
        device_->setText(tr("No device yet"));
        device_->setToolTip(plain_tip(to_qt(with_fix(to_error(*failed)))));
    } else if (const auto* found = std::get_if<message::Devices>(&reply)) {
        QStringList verdicts;
        device_->setText(tr("No usable device"));
        for (const message::DeviceEntry& device : found->devices) {
            verdicts << to_qt(device.name + ": " + device.reason);
            if (device.id == found->chosen)
                device_->setText(device_text(device.name, device.backend));
        }
        device_->setToolTip(plain_tip(verdicts.join('\n')));
    }
}

void StatusBar::showProgress(const message::Progress& progress) {
    if (!progress.device_name.empty())
        device_->setText(device_text(progress.device_name, progress.backend));
    if (const double rate = progress.steps_per_second; rate > 0)
        speed_->setText(rate >= 1 ? tr("%1 steps/s").arg(rate, 0, 'f', 1) : tr("%1 s/step").arg(1 / rate, 0, 'f', 1));
    if (progress.total_bytes > 0)
        memory_->setText(tr("%1 of %2").arg(bytes_text(progress.used_bytes), bytes_text(progress.total_bytes)));
}

} // namespace tintype
