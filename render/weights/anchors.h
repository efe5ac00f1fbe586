#pragma once

#include "render/weights/checkpoint.h"

#include <array>
#include <string_view>

namespace tintype {

/// A tensor by which a network is known.
struct Anchor {
    std::string_view name;
    std::array<std::int64_t, 4> shape{}; ///< 0 stands for any extent.

    bool matches(std::string_view stored_name, const StoredTensor& tensor) const;
    /// What a file puts before its name, if the file has it.
    std::optional<std::string> prefix_in(const TensorMap& tensors) const;
};

/// A network found among a file's tensors.
struct Network {
    std::string_view family; ///< Empty if it is unknown, or if several families share the network.
    std::string prefix;      ///< What the file puts before the network's own names.
};

/// Looks for a denoiser, vae, text-encoder, controlnet or upscaler by tensors that only such a network has.
std::optional<Network> find_network(const TensorMap& tensors, std::string_view kind);

/// The prefixes of all CLIP text encoders, the shortest first.
std::vector<std::string> find_clips(const TensorMap& tensors);

} // namespace tintype
