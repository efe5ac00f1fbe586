#include "backends/cpu/vectors.h"
#include "backends/cpu/weights.h"

#include <cstring>
#include <optional>

// Linear layers and convolutions are one kernel. A task owns a tile of the output; for each slice of the inputs it
// collects what the tile's rows read into a small dense matrix, and multiplies that by the slice's blocks.
// oneDNN's own convolution is no faster, and wants another weight layout when the picture's size changes.

namespace tintype::cpu {
namespace {

constexpr std::int64_t tile_rows = 128;
constexpr std::int64_t tile_panels = 20;
constexpr std::int64_t outside = -1;

static_assert(+Linear::x == +Conv2d::x && +Linear::weight == +Conv2d::weight && +Linear::bias == +Conv2d::bias &&
              +Linear::residual == +Conv2d::residual);

/// The rows of x under the nine taps of an output pixel.
void find_taps(const Conv2d& conv, std::int64_t row, std::int64_t* taps) {
    const std::int64_t x = row % conv.out_width * conv.stride - conv.pad;
    const std::int64_t y = row / conv.out_width % conv.out_height * conv.stride - conv.pad;
    const std::int64_t sample = row / conv.out_width / conv.out_height;
    const int height = conv.upsample ? conv.out_height : conv.height;
    const int width = conv.upsample ? conv.out_width : conv.width;
    const int halve = conv.upsample ? 1 : 0;
    for (std::int64_t v = y; v < y + 3; ++v)
        for (std::int64_t u = x; u < x + 3; ++u)
            *taps++ = v < 0 || v >= height || u < 0 || u >= width
                          ? outside
                          : (sample * conv.height + (v >> halve)) * conv.width + (u >> halve);
}

/// Wide tiles collect their rows less often, but there must be enough tiles to keep every thread busy.
Split split_columns(const Processor& processor, const Op& op, const WeightGrid& grid, const Split& rows, bool gated) {
    const std::int64_t pieces = divide_up(std::int64_t{2} * processor.threads, rows.count);
    const std::int64_t widest = grid.panels.size * (gated ? tile_panels / 2 : tile_panels);
    return {op.out.cols, std::min(widest, divide_up(op.out.cols, pieces)), grid.panels.size};
}

class TiledProduct {
public:
    TiledProduct(const Processor& processor, const Op& op, Linear linear, std::optional<Conv2d> conv)
        : op_(op), linear_(linear), conv_(conv), grid_(processor, conv ? WeightKind::filter : WeightKind::matrix,
                                                       op.in[Linear::weight].rows, op.in[Linear::weight].cols),
          rows_(op.out.rows, tile_rows, op.out.rows > tile_rows ? 16 : 1),
          cols_(split_columns(processor, op, grid_, rows_, linear.gated)),
          // The gates follow the values. They need not start where a panel does, and so may reach into one more.
          stride_(linear.gated ? 2 * cols_.size + grid_.panels.size : cols_.size),
          sources_(own_.add<std::int64_t>(rows_.size * grid_.taps)),
          left_(own_.add(rows_.size * grid_.depth * size_of(processor.activations))),
          sums_(own_.add<float>(rows_.size * stride_)),
          product_(processor, rows_.size, grid_.block, stride_, Product::Mode::add, own_) {}

    Kernel kernel() const { return {{{rows_.count * cols_.count, own_.bytes(), *this}}}; }

    void operator()(const Task& task) const {
        // Tasks that run at the same time share their weights.
        const std::int64_t band = task.index % rows_.count;
        const std::int64_t col = cols_.begin(task.index / rows_.count);
        const std::int64_t width = cols_.length(task.index / rows_.count);
        float* const sums = sums_(task.own);
        std::fill_n(sums, rows_.size * stride_, 0.0F);
        find_sources(task, band);
        for (std::int64_t slice = 0; slice < grid_.slices.count; ++slice) {
            collect(task, slice);
            multiply_panels(task, slice, col, width, sums);
            if (linear_.gated)
                multiply_panels(task, slice, op_.out.cols + col, width, sums + cols_.size);
        }
        finish(band, col, width, sums);
    }

private:
    void find_sources(const Task& task, std::int64_t band) const {
        std::int64_t* sources = sources_(task.own);
        std::fill_n(sources, rows_.size * grid_.taps, outside);
        for (std::int64_t row = rows_.begin(band); row < rows_.end(band); ++row, sources += grid_.taps) {
            if (conv_)
                find_taps(*conv_, row, sources);
            else
                *sources = row;
        }
    }

    void collect(const Task& task, std::int64_t slice) const {
        const Rows x(op_.in[Linear::x]);
        const std::size_t element = size_of(op_.in[Linear::x].dtype);
        const std::size_t tap_bytes = grid_.slices.size * element;
        const std::size_t read_bytes = grid_.slices.length(slice) * element;
        if (grid_.slices.length(slice) * grid_.taps < grid_.depth)
            std::memset(left_(task.own), 0, rows_.size * grid_.depth * element);
        const std::int64_t* source = sources_(task.own);
        for (std::int64_t row = 0; row < rows_.size; ++row) {
            std::byte* to = left_(task.own) + row * grid_.depth * element;
            for (std::int64_t tap = 0; tap < grid_.taps; ++tap, ++source, to += tap_bytes) {
                if (*source == outside)
                    std::memset(to, 0, read_bytes);
                else
                    std::memcpy(to, x(*source, grid_.slices.begin(slice)), read_bytes);
            }
        }
    }

    /// Adds the products with every panel that holds some of these outputs.
    void multiply_panels(const Task& task, std::int64_t slice, std::int64_t col, std::int64_t width,
                         float* sums) const {
        const Split& panels = grid_.panels;
        for (std::int64_t panel = col / panels.size; panels.begin(panel) < col + width; ++panel, sums += panels.size)
            product_(task, left_(task.own), data(op_.in[Linear::weight]) + grid_.offset(panel, slice), sums);
    }

    void finish(std::int64_t band, std::int64_t col, std::int64_t width, float* sums) const {
        const View& bias = op_.in[Linear::bias];
        const View& residual = op_.in[Linear::residual];
        const View sample_bias = conv_ ? op_.in[Conv2d::sample_bias] : View{};
        const View factors = conv_ ? View{} : op_.in[Linear::factors];
        const Rows out(op_.out), residuals(residual), sample_biases(sample_bias);
        const auto add_bias = [&](Floats values, std::int64_t first) {
            if (bias)
                add(values, DType::f32, data(bias) + first * sizeof(float));
        };
        for (std::int64_t row = rows_.begin(band); row < rows_.end(band); ++row, sums += stride_) {
            const Floats values(sums, width);
            add_bias(values, col);
            if (sample_bias)
                add(values, sample_bias.dtype, sample_biases(row / (op_.out.rows / sample_bias.rows), col));
            if (linear_.gated) {
                const Floats gates(sums + cols_.size + op_.out.cols % grid_.panels.size, width);
                add_bias(gates, op_.out.cols + col);
                activate(gates, linear_.activation);
                multiply(values, DType::f32, std::as_bytes(gates).data());
            } else {
                activate(values, linear_.activation);
            }
            if (factors)
                multiply(values, factors.dtype, Rows(factors)(0, col));
            if (residual)
                add(values, residual.dtype, residuals(row, col));
            store(op_.out.dtype, values, out(row, col));
        }
    }

    Op op_;
    Linear linear_;
    std::optional<Conv2d> conv_;
    WeightGrid grid_;
    Split rows_, cols_;
    std::int64_t stride_;
    Layout own_;
    Slot<std::int64_t> sources_; ///< [rows, taps]: rows of x.
    Slot<std::byte> left_;       ///< [rows, depth]
    Slot<float> sums_;           ///< [rows, stride]
    Product product_;
};

} // namespace

Kernel make_kernel(const Processor& processor, const Op& op, const Linear& params) {
    return TiledProduct(processor, op, params, std::nullopt).kernel();
}

Kernel make_kernel(const Processor& processor, const Op& op, const Conv2d& params) {
    return TiledProduct(processor, op, {.activation = params.activation}, params).kernel();
}

} // namespace tintype::cpu
