#pragma once

#include "backends/api/plugin.h"
#include "backends/cpu/processor.h"

#include <functional>
#include <vector>

// An op becomes a kernel: a few passes, each of independent tasks that are sized for one core's cache.
// A task's result never depends on which thread runs it, so neither do the bits of the output.

namespace tintype::cpu {

struct Task {
    std::int64_t index;
    std::byte* shared; ///< Scratch that carries results from one pass to the next.
    std::byte* own;    ///< Scratch for this task alone.
    const dnnl::stream& stream;
};

struct Pass {
    std::int64_t tasks;
    std::size_t own_bytes;
    std::function<void(const Task&)> body;
};

struct Kernel {
    std::vector<Pass> passes;
    std::size_t shared_bytes = 0;
};

// These touch no tensor until a task runs, so the op need not have memory yet.
Kernel make_kernel(const Processor& processor, const Op& op, const PrepareWeight& params);
Kernel make_kernel(const Processor& processor, const Op& op, const ExpandPart& params);
Kernel make_kernel(const Processor& processor, const Op& op, const PatchPart& params);
Kernel make_kernel(const Processor& processor, const Op& op, const RescalePart& params);
Kernel make_kernel(const Processor& processor, const Op& op, const Linear& params);
Kernel make_kernel(const Processor& processor, const Op& op, const Conv2d& params);
Kernel make_kernel(const Processor& processor, const Op& op, const Attention& params);
Kernel make_kernel(const Processor& processor, const Op& op, const GroupStatistics& params);
Kernel make_kernel(const Processor& processor, const Op& op, const GroupNorm& params);
Kernel make_kernel(const Processor& processor, const Op& op, const RowNorm& params);
Kernel make_kernel(const Processor& processor, const Op& op, const Rope& params);
Kernel make_kernel(const Processor& processor, const Op& op, const Elementwise& params);
Kernel make_kernel(const Processor& processor, const Op& op, const Gather& params);
Kernel make_kernel(const Processor& processor, const Op& op, const Copy& params);

struct HostBuffer : Buffer {
    std::byte* bytes = nullptr;
};

template <class T = std::byte>
T* data(const View& view) {
    return reinterpret_cast<T*>(static_cast<HostBuffer*>(view.buffer)->bytes + view.offset);
}

/// Finds the rows of an activation.
class Rows {
public:
    explicit Rows(const View& view)
        : first_(view ? data(view) : nullptr), element_(static_cast<std::int64_t>(size_of(view.dtype))),
          stride_(view.stride) {}

    std::byte* operator()(std::int64_t row, std::int64_t col = 0) const {
        return first_ + (row * stride_ + col) * element_;
    }

private:
    std::byte* first_;
    std::int64_t element_;
    std::int64_t stride_;
};

constexpr std::int64_t divide_up(std::int64_t value, std::int64_t by) {
    return (value + by - 1) / by;
}

constexpr std::int64_t round_up(std::int64_t value, std::int64_t multiple) {
    return divide_up(value, multiple) * multiple;
}

/// Cuts a range into the fewest pieces of about `most`, as evenly as a size that is a `multiple` allows.
struct Split {
    Split(std::int64_t whole, std::int64_t most, std::int64_t multiple = 1)
        : total(whole), size(round_up(divide_up(whole, divide_up(whole, most)), multiple)),
          count(divide_up(whole, size)) {}

    std::int64_t begin(std::int64_t piece) const { return piece * size; }
    std::int64_t end(std::int64_t piece) const { return std::min(total, begin(piece) + size); }
    std::int64_t length(std::int64_t piece) const { return end(piece) - begin(piece); }

    std::int64_t total, size, count;
};

/// Bands of rows with enough elements each to be worth handing to another thread.
inline Split bands(std::int64_t rows, std::int64_t cols) {
    constexpr std::int64_t elements = 32768;
    return {rows, divide_up(elements, cols)};
}

/// An array's place in scratch.
template <class T>
struct Slot {
    std::size_t offset;
    T* operator()(std::byte* scratch) const { return reinterpret_cast<T*>(scratch + offset); }
};

/// Lays arrays out in scratch, each on cache lines of its own.
class Layout {
public:
    template <class T = std::byte>
    Slot<T> add(std::size_t count) {
        const Slot<T> slot{bytes_};
        bytes_ += round_up(static_cast<std::int64_t>(count * sizeof(T)), 64);
        return slot;
    }
    std::size_t bytes() const { return bytes_; }

private:
    std::size_t bytes_ = 0;
};

} // namespace tintype::cpu
