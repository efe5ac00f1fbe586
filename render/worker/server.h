#pragma once

namespace tintype::worker {

/// Answers framed requests on standard input and output, and ends the process when the parent closes the pipe.
[[noreturn]] void serve();

} // namespace tintype::worker
