#include "render/plan/fed_graph.h"

namespace tintype {

Tensor FedGraph::keep(Tensor input, std::vector<std::byte> bytes) {
    given_.emplace(value(input.id).index, std::move(bytes));
    return input;
}

Tensor FedGraph::given(std::span<const float> values, int width, std::optional<DType> dtype) {
    const Tensor tensor = input({1, 1, static_cast<int>(values.size()) / width, width}, dtype);
    std::vector<std::byte> bytes(bytes_of(tensor.dtype(), values.size()));
    encode(tensor.dtype(), values, bytes.data());
    return keep(tensor, std::move(bytes));
}

Tensor FedGraph::given(std::span<const std::int32_t> indices) {
    const std::span bytes = std::as_bytes(indices);
    return keep(input({.width = static_cast<int>(indices.size())}, DType::i32), {bytes.begin(), bytes.end()});
}

Executable FedGraph::load(Residency& residency, Stage stage, const std::stop_token& stop) const {
    std::vector<Array> inputs;
    for (const Value& each : values())
        if (each.storage == Storage::input)
            inputs.emplace_back(residency.device(), each.shape, each.dtype);
    Executable executable = residency.load(stage, *this, std::move(inputs), stop);
    feed(residency.device(), executable);
    return executable;
}

void FedGraph::feed(Device& device, const Executable& executable) const {
    for (const auto& [index, bytes] : given_)
        device.write(executable.input(index).region(), bytes);
}

Array FedGraph::result(Residency& residency, Stage stage, const std::stop_token& stop) const {
    Executable executable = load(residency, stage, stop);
    executable.run(stop);
    residency.device().finish();
    return executable.output();
}

} // namespace tintype
