#pragma once

#include "backends/cpu/kernel.h"

// All matrix arithmetic is oneDNN's matmul, on one cache-sized tile and one thread at a time. Its operands are dense
// and in the tier's dtype, which every fast implementation accepts, and its sums are f32.

namespace tintype::cpu {

/// The right-hand side of products, [depth, width], in the layout that this processor's kernel reads fastest.
class Block {
public:
    Block(const Processor& processor, std::int64_t depth, std::int64_t width);

    const dnnl::memory::desc& layout() const { return layout_; }
    std::size_t bytes() const { return bytes_; }

private:
    dnnl::memory::desc layout_;
    std::size_t bytes_;
};

/// Turns a dense matrix into a block. It takes the scratch that it needs from the task's layout.
class Packer {
public:
    enum class Source : std::uint8_t { depth_by_width, width_by_depth };

    Packer(const Processor& processor, const Block& block, Source source, Layout& own);
    void operator()(const Task& task, std::byte* dense, std::byte* block) const;

private:
    dnnl::engine engine_;
    dnnl::memory::desc dense_, block_, scratchpad_;
    dnnl::reorder reorder_;
    Slot<std::byte> scratch_{};
};

/// sums = left block, or sums += left block, where left is dense [rows, depth].
class Product {
public:
    enum class Mode : std::uint8_t { assign, add };

    Product(const Processor& processor, std::int64_t rows, const Block& block, std::int64_t sums_stride, Mode mode,
            Layout& own);
    void operator()(const Task& task, std::byte* left, std::byte* block, float* sums) const;

private:
    dnnl::engine engine_;
    dnnl::memory::desc left_, block_, sums_, scratchpad_;
    dnnl::matmul matmul_;
    Slot<std::byte> scratch_{};
};

} // namespace tintype::cpu
