#include "app/support/background.h"

namespace tintype {

Background::Background() {
    pool_.setMaxThreadCount(1);
}

Background::~Background() {
    pool_.waitForDone();
}

void Background::start(std::function<Outcome()> work, Failed failed) {
    pool_.start([this, work = std::move(work), failed = std::move(failed)] {
        Outcome outcome;
        try {
            outcome = work();
        } catch (const Error& error) {
            outcome = std::bind_front(failed, error);
        } catch (const std::exception& error) {
            outcome = std::bind_front(failed, failure(error.what()));
        }
        QMetaObject::invokeMethod(this, std::move(outcome), Qt::QueuedConnection);
    });
}

} // namespace tintype
