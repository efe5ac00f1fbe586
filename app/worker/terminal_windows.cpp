#include "app/worker/terminal.h"

#include <qt_windows.h>

namespace tintype {

// It gets a console of its own, which is never shown.
void keep_from_terminal(QProcess& worker) {
    worker.setCreateProcessArgumentsModifier(
        [](QProcess::CreateProcessArguments* arguments) { arguments->flags |= CREATE_NO_WINDOW; });
}

} // namespace tintype
