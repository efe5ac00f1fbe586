#include "render/plan/bands.h"

#include "render/graph/fuse.h"

namespace tintype {
namespace {

using HostTensor = std::vector<std::byte>;

struct Lines {
    int first, end;
};

std::uint64_t line_bytes(const Graph::Value& value) {
    return std::uint64_t{size_of(value.dtype)} * static_cast<std::uint64_t>(value.shape.width * value.shape.channels);
}

/// One op, seen by the lines of its first input.
struct BandedOp {
    const Graph& graph;
    const Graph::Node& node;

    int height() const { return graph.value(node.in[0]).shape.height; }
    /// Bands start at multiples of it.
    int stride() const {
        const auto* conv = std::get_if<Conv2d>(&node.params);
        return conv != nullptr ? conv->stride : 1;
    }
    int halo() const { return std::holds_alternative<Conv2d>(node.params) ? stride() : 0; }
    int least_lines() const {
        return std::holds_alternative<Attention>(node.params) ? height() : std::min(height(), stride() + 2 * halo());
    }

    /// The lines of a value that go with those of the first input. Statistics go with all of them.
    Lines lines_of(const Graph::Value& value, Lines band) const {
        if (value.shape.rows() == 1 && stride() == 1)
            return {0, 1};
        if (value.shape.height < height())
            return {band.first / stride(), std::min((band.end + stride() - 1) / stride(), value.shape.height)};
        const int scale = (value.shape.height + height() - 1) / height();
        return {band.first * scale, std::min(band.end * scale, value.shape.height)};
    }

    /// The activations that it reads, each once.
    std::set<ValueId> roots() const {
        std::set<ValueId> found;
        for (const ValueId id : node.in)
            if (id != no_value && graph.value(id).storage != Graph::Storage::weight)
                found.insert(graph.root(id).id);
        return found;
    }

    std::uint64_t bytes_per_line() const {
        std::set<ValueId> ids = roots();
        ids.insert(node.out);
        std::uint64_t bytes = 0;
        for (const ValueId id : ids)
            bytes += line_bytes(graph.value(id)) * static_cast<std::uint64_t>(lines_of(graph.value(id), {0, 1}).end);
        return bytes;
    }
};

/// Each group's mean and variance over bands of unequal size.
class MergedStatistics {
public:
    void add(std::span<const float> band, double share) {
        moments_.resize(band.size());
        for (std::size_t i = 0; i < band.size(); i += 2) {
            moments_[i] += share * band[i];
            moments_[i + 1] += share * (band[i + 1] + double{band[i]} * band[i]);
        }
    }

    void write(HostTensor& into) const {
        std::vector<float> values(moments_.size());
        for (std::size_t i = 0; i < values.size(); i += 2) {
            values[i] = static_cast<float>(moments_[i]);
            values[i + 1] = static_cast<float>(std::abs(moments_[i + 1] - moments_[i] * moments_[i]));
        }
        encode(DType::f32, values, into.data());
    }

private:
    std::vector<double> moments_;
};

class BandRunner {
public:
    BandRunner(Residency& residency, Stage stage, const Graph& graph, std::stop_token stop)
        : residency_(residency), stage_(stage), graph_(graph), stop_(std::move(stop)) {}

    HostTensor& create(ValueId id) {
        const Graph::Value& value = graph_.value(id);
        return tensors_[id] = HostTensor(line_bytes(value) * static_cast<std::size_t>(value.shape.height));
    }

    const HostTensor& at(ValueId id) const { return tensors_.at(id); }
    void release(ValueId id) { tensors_.erase(id); }

    void run(const BandedOp& op, std::uint64_t band_bytes) {
        const int height = op.height();
        const int lines =
            static_cast<int>(std::clamp<std::uint64_t>(band_bytes / op.bytes_per_line(), op.least_lines(), height));
        const int step = lines == height ? height : (lines - 2 * op.halo()) / op.stride() * op.stride();
        const Graph::Value& out = graph_.value(op.node.out);
        const bool is_statistics = std::holds_alternative<GroupStatistics>(op.node.params);
        MergedStatistics statistics;
        create(op.node.out);
        for (int first = 0; first < height; first += step) {
            const Lines kept{first, std::min(first + step, height)};
            const Lines band{std::max(kept.first - op.halo(), 0), std::min(kept.end + op.halo(), height)};
            const Array result = run_band(op, band);
            if (is_statistics) {
                statistics.add(result.read(), static_cast<double>(kept.end - kept.first) / height);
                continue;
            }
            const Lines wanted = op.lines_of(out, kept);
            Region from = result.region();
            from.offset += line_bytes(out) * static_cast<std::uint64_t>(wanted.first - op.lines_of(out, band).first);
            residency_.device().read(from, part(op.node.out, wanted));
        }
        if (is_statistics)
            statistics.write(tensors_.at(op.node.out));
    }

private:
    std::span<std::byte> part(ValueId id, Lines lines) {
        const std::uint64_t bytes = line_bytes(graph_.value(id));
        return std::span(tensors_.at(id)).subspan(bytes * lines.first, bytes * (lines.end - lines.first));
    }

    Array run_band(const BandedOp& op, Lines band) {
        Device& device = residency_.device();
        const auto shape_of = [&](const Graph::Value& value) {
            const Lines lines = op.lines_of(value, band);
            return Shape{1, lines.end - lines.first, value.shape.width, value.shape.channels};
        };
        Graph graph(graph_.activations());
        std::vector<Array> arrays;
        std::map<ValueId, Tensor> roots;
        for (const ValueId id : op.roots()) {
            const Graph::Value& value = graph_.value(id);
            device.write(arrays.emplace_back(device, shape_of(value), value.dtype).region(),
                         part(id, op.lines_of(value, band)));
            roots[id] = graph.input(shape_of(value), value.dtype);
        }
        const auto input = [&](std::size_t position) -> Tensor {
            const ValueId id = op.node.in.at(position);
            if (id == no_value)
                return {};
            const Graph::Value& value = graph_.value(id);
            if (value.storage == Graph::Storage::weight)
                return graph.weight(graph_.weights()[static_cast<std::size_t>(value.index)]);
            const Graph::Root root = graph_.root(id);
            return root.id == id ? roots.at(id) : graph.slice(roots.at(root.id), root.column, value.shape.channels);
        };

        const Graph::Value& out = graph_.value(op.node.out);
        OpParams params = op.node.params;
        if (auto* conv = std::get_if<Conv2d>(&params)) {
            conv->height = band.end - band.first;
            conv->out_height = shape_of(out).height;
        }
        graph.output(graph.add(params, shape_of(out), {input(0), input(1), input(2), input(3), input(4)}, out.dtype));
        return residency_.evaluate(stage_, graph, std::move(arrays), stop_);
    }

    Residency& residency_;
    Stage stage_;
    const Graph& graph_;
    std::stop_token stop_;
    std::map<ValueId, HostTensor> tensors_;
};

} // namespace

std::uint64_t least_band_bytes(const Graph& graph) {
    std::uint64_t least = 0;
    for (const Graph::Node& node : fused_nodes(graph)) {
        const BandedOp op{graph, node};
        least = std::max(least, op.bytes_per_line() * static_cast<std::uint64_t>(op.least_lines()));
    }
    return least;
}

Array evaluate_in_bands(Residency& residency, Stage stage, const Graph& graph, const Array& input,
                        std::uint64_t band_bytes, const std::stop_token& stop) {
    const std::vector<Graph::Node> nodes = fused_nodes(graph);
    std::map<ValueId, const Graph::Node*> last_readers;
    for (const Graph::Node& node : nodes) {
        if (const Graph::Value& out = graph.value(node.out);
            out.shape.batch != 1 || out.storage == Graph::Storage::view)
            throw failure("A graph with a batch or a concatenation cannot run in bands.");
        for (const ValueId id : BandedOp{graph, node}.roots())
            last_readers[id] = &node;
    }

    Device& device = residency.device();
    BandRunner runner(residency, stage, graph, stop);
    device.read(input.region(), runner.create(nodes.front().in[0]));
    for (const Graph::Node& node : nodes) {
        const BandedOp op{graph, node};
        runner.run(op, band_bytes);
        for (const ValueId id : op.roots())
            if (last_readers.at(id) == &node)
                runner.release(id);
    }
    Array output(device, graph.value(nodes.back().out).shape, graph.activations());
    device.write(output.region(), runner.at(nodes.back().out));
    return output;
}

} // namespace tintype
