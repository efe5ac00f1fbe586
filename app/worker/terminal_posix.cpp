#include "app/worker/terminal.h"

#include <unistd.h>

namespace tintype {

void keep_from_terminal(QProcess& worker) {
    worker.setChildProcessModifier([] { ::setpgid(0, 0); });
}

} // namespace tintype
