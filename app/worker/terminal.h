#pragma once

#include <QProcess>

namespace tintype {

/// Ctrl+C goes to every process of a terminal, and should reach the worker only as a Cancel.
void keep_from_terminal(QProcess& worker);

} // namespace tintype
