#pragma once

#include <cstddef>
#include <span>

namespace tintype {

/// This process's standard input and output, as a binary channel to its parent.
///
/// From construction on, whatever else prints to standard output (drivers do) lands on standard error.
class ParentPipe {
public:
    ParentPipe();
    ParentPipe(const ParentPipe&) = delete;
    ParentPipe& operator=(const ParentPipe&) = delete;
    ~ParentPipe();

    /// Waits for some bytes and returns how many came; 0 once the parent has closed its end.
    std::size_t read(std::span<std::byte> into) const;
    /// Returns false if the parent is gone.
    bool write(std::span<const std::byte> bytes) const;

private:
    int input_;
    int output_;
};

} // namespace tintype
