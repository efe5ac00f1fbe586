#include "app/desktop/desktop.h"

#include <qt_windows.h>

namespace tintype {

struct Desktop::System {};

Desktop::Desktop(const QString&) {}

Desktop::~Desktop() = default;

void Desktop::hold_off_sleep(bool held) {
    SetThreadExecutionState(held ? ES_CONTINUOUS | ES_SYSTEM_REQUIRED : ES_CONTINUOUS);
}

} // namespace tintype
