#include "app/desktop/desktop.h"

#include <IOKit/pwr_mgt/IOPMLib.h>

#include <utility>

namespace tintype {

struct Desktop::System {
    IOPMAssertionID assertion = kIOPMNullAssertionID;
};

Desktop::Desktop(const QString&) : system_(std::make_unique<System>()) {}

Desktop::~Desktop() = default;

void Desktop::hold_off_sleep(bool held) {
    if (system_->assertion != kIOPMNullAssertionID)
        IOPMAssertionRelease(std::exchange(system_->assertion, kIOPMNullAssertionID));
    if (held)
        IOPMAssertionCreateWithName(kIOPMAssertionTypePreventUserIdleSystemSleep, kIOPMAssertionLevelOn,
                                    CFSTR("Drawing pictures"), &system_->assertion);
}

} // namespace tintype
