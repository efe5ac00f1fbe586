#pragma once

#include <chrono>
#include <string>

/// This process, and the endings of others.
namespace tintype::process {

/// The first call of the program that users start.
void begin_app();
/// The first call of the worker, whose crashes its parent reports: the system then shows no dialog for them.
void begin_worker();

/// Of all its threads together.
std::chrono::microseconds processor_time();

/// For the signal, or on Windows the status, that ended a process: "Aborted", "access violation".
std::string crash_text(int cause);
/// Whether that is how the system ends a process when memory runs out.
bool means_killed(int cause);

} // namespace tintype::process
