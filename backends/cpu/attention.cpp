#include "backends/cpu/product.h"
#include "backends/cpu/vectors.h"

#include <cmath>
#include <cstring>
#include <limits>

// One pass packs each head's keys and values into blocks. In the next, a task takes a tile of one head's queries
// through those blocks with an online softmax, so that only one tile of scores ever exists.

namespace tintype::cpu {
namespace {

constexpr std::int64_t tile_queries = 128;
constexpr std::int64_t block_keys = 512;

struct Shape {
    Shape(const Processor& processor, const Op& attention, const Attention& parameters)
        : op(attention), params(parameters), dtype(processor.activations), head_size(op.out.cols / params.heads),
          group(op.out.cols / op.in[Attention::k].cols), queries(op.out.rows / params.batch, tile_queries),
          keys(op.in[Attention::k].rows / params.batch, block_keys, 16), key_block(processor, head_size, keys.size),
          value_block(processor, keys.size, head_size) {}

    // Heads are those of the queries, and are numbered through the whole batch.
    std::int64_t heads() const { return std::int64_t{params.batch} * params.heads; }
    std::int64_t sample(std::int64_t head) const { return head / params.heads; }
    std::int64_t column(std::int64_t head) const { return head % params.heads * head_size; }

    /// Where a block of a head's keys lies in shared scratch. The block of their values follows it.
    std::size_t offset(std::int64_t head, std::int64_t block) const {
        return (head / group * keys.count + block) * (key_block.bytes() + value_block.bytes());
    }

    std::int64_t key_length(std::int64_t head) const {
        const View& lengths = op.in[Attention::key_lengths];
        return lengths ? std::min<std::int64_t>(data<std::int32_t>(lengths)[sample(head)], keys.total) : keys.total;
    }

    /// What a query adds to its scores, from that of this key on.
    const std::byte* biases(std::int64_t head, std::int64_t query, std::int64_t key) const {
        return Rows(op.in[Attention::bias])(head % params.heads, queries.total - 1 - query + key);
    }

    /// Copies a head's rows of one piece, as far as `end`, into a dense matrix, and fills the rest with zeros.
    void collect(const View& view, std::int64_t head, const Split& split, std::int64_t piece, std::int64_t end,
                 std::byte* to) const {
        const Rows rows(view);
        const std::int64_t left = head % params.heads / (op.out.cols / view.cols) * head_size;
        const std::size_t bytes = head_size * size_of(dtype);
        for (std::int64_t row = split.begin(piece); row < split.begin(piece + 1); ++row, to += bytes) {
            if (row < end)
                std::memcpy(to, rows(sample(head) * split.total + row, left), bytes);
            else
                std::memset(to, 0, bytes);
        }
    }

    Op op;
    Attention params;
    DType dtype;
    std::int64_t head_size;
    std::int64_t group; ///< Heads that share their keys and values.
    Split queries, keys;
    Block key_block, value_block;
};

Pass pack_keys_and_values(const Processor& processor, const Shape& shape) {
    Layout own;
    const auto dense = own.add(shape.keys.size * shape.head_size * size_of(shape.dtype));
    const Packer pack_keys(processor, shape.key_block, Packer::Source::width_by_depth, own);
    const Packer pack_values(processor, shape.value_block, Packer::Source::depth_by_width, own);
    const auto body = [=](const Task& task) {
        const std::int64_t head = task.index / shape.keys.count * shape.group;
        const std::int64_t block = task.index % shape.keys.count;
        std::byte* const packed = task.shared + shape.offset(head, block);
        shape.collect(shape.op.in[Attention::k], head, shape.keys, block, shape.key_length(head), dense(task.own));
        pack_keys(task, dense(task.own), packed);
        shape.collect(shape.op.in[Attention::v], head, shape.keys, block, shape.key_length(head), dense(task.own));
        pack_values(task, dense(task.own), packed + shape.key_block.bytes());
    };
    return {shape.heads() / shape.group * shape.keys.count, own.bytes(), body};
}

/// One query's softmax so far: its weights are exp(score - peak), and add up to the total.
struct Softmax {
    float peak = std::numeric_limits<float>::lowest();
    float total = 0;

    /// Turns more scores into weights, and scales the sums of earlier values to match.
    void advance(Floats scores, float scale, Floats sums) {
        const float new_peak = std::max(peak, scale_and_find_peak(scores, scale));
        if (new_peak != peak) {
            const float fade = std::exp(peak - new_peak);
            total *= fade;
            shift_and_scale(sums, 0, fade);
            peak = new_peak;
        }
        total += exponentiate(scores, peak);
    }
};

Pass attend(const Processor& processor, const Shape& shape) {
    const std::int64_t rows = shape.queries.size;
    const std::int64_t width = shape.keys.size;
    const std::size_t element = size_of(shape.dtype);
    const bool narrow = shape.dtype != DType::f32; // Otherwise the weights can stay where the scores were.
    Layout own;
    const auto queries = own.add(rows * shape.head_size * element);
    const auto scores = own.add<float>(rows * width);
    const auto weights = narrow ? own.add(rows * width * element) : Slot<std::byte>{scores.offset};
    const auto sums = own.add<float>(rows * shape.head_size);
    const Product score(processor, rows, shape.key_block, width, Product::Mode::assign, own);
    const Product blend(processor, rows, shape.value_block, shape.head_size, Product::Mode::add, own);

    const auto body = [=](const Task& task) {
        const std::int64_t head = task.index / shape.queries.count;
        const std::int64_t tile = task.index % shape.queries.count;
        const std::int64_t first = shape.queries.begin(tile);
        const std::int64_t length = shape.key_length(head);
        const auto keys_seen = [&](std::int64_t row) {
            return shape.params.causal ? std::min(length, first + row + 1) : length;
        };
        const auto sums_of = [&](std::int64_t row) {
            return Floats(sums(task.own) + row * shape.head_size, shape.head_size);
        };
        std::array<Softmax, tile_queries> softmax;
        shape.collect(shape.op.in[Attention::q], head, shape.queries, tile, shape.queries.total, queries(task.own));
        std::fill_n(sums(task.own), rows * shape.head_size, 0.0F);

        for (std::int64_t block = 0; shape.keys.begin(block) < keys_seen(rows - 1); ++block) {
            std::byte* const packed = task.shared + shape.offset(head, block);
            score(task, queries(task.own), packed, scores(task.own));
            for (std::int64_t row = 0; row < rows; ++row) {
                const Floats line(scores(task.own) + row * width, width);
                const auto seen = std::clamp<std::int64_t>(keys_seen(row) - shape.keys.begin(block), 0, width);
                const bool biased = shape.op.in[Attention::bias] && row < shape.queries.length(tile);
                if (biased) {
                    shift_and_scale(line.first(seen), 0, shape.params.scale);
                    add(line.first(seen), DType::f32, shape.biases(head, first + row, shape.keys.begin(block)));
                }
                softmax[row].advance(line.first(seen), biased ? 1 : shape.params.scale, sums_of(row));
                std::ranges::fill(line.subspan(seen), 0.0F);
                if (narrow)
                    store(shape.dtype, line, weights(task.own) + row * width * element);
            }
            blend(task, weights(task.own), packed + shape.key_block.bytes(), sums(task.own));
        }

        const Rows out(shape.op.out);
        for (std::int64_t row = 0; row < shape.queries.length(tile); ++row) {
            shift_and_scale(sums_of(row), 0, 1 / softmax[row].total);
            store(shape.op.out.dtype, sums_of(row),
                  out(shape.sample(head) * shape.queries.total + first + row, shape.column(head)));
        }
    };
    return {shape.heads() * shape.queries.count, own.bytes(), body};
}

} // namespace

Kernel make_kernel(const Processor& processor, const Op& op, const Attention& params) {
    const Shape shape(processor, op, params);
    return {{pack_keys_and_values(processor, shape), attend(processor, shape)}, shape.offset(shape.heads(), 0)};
}

} // namespace tintype::cpu
