#pragma once

#include "render/nn/parameters.h"
#include "render/weights/checkpoint.h"

#include <set>

namespace tintype::nn {

/// One network of a checkpoint: its tensors, and what they and its config say about its architecture.
/// Every complaint is bad_input, and names the model and the network.
class StoredSource final : public Source {
public:
    using Patches = std::map<const StoredTensor*, std::vector<Weight::Patch>>;

    /// `title` is as in "the UNet of model.safetensors". The patches, if any, are for the component's tensors.
    StoredSource(const Component& component, std::string title, const Patches* patches = nullptr)
        : component_(component), title_(std::move(title)), patches_(patches) {}

    Weight::Part part(const std::string& name, std::int64_t rows, std::int64_t cols) override;

    const Component& component() const { return component_; }
    bool has_module(std::string_view path) const;
    /// How many of path.0, path.1 and so on there are.
    std::size_t count_modules(std::string_view path) const;
    int dimension(const std::string& name, std::size_t axis) const;

    /// From the config, or the fallback where it is absent or null. A list gives its entry at `index`.
    double number(std::string_view key, double fallback, std::size_t index = 0) const;
    int count(std::string_view key, int fallback, std::size_t index = 0) const;
    bool flag(std::string_view key, bool fallback) const;
    std::string text(std::string_view key, std::string_view fallback) const;

    /// Refuses a config that departs from any of these, given as a JSON object.
    void require_config(std::string_view expected) const;
    /// Refuses tensors that no part() asked for: the network would silently compute something else without them.
    void require_all_used(std::string_view prefix = {}) const;
    [[noreturn]] void unsupported(std::string_view what) const;
    [[noreturn]] void damaged(std::string_view what) const;

private:
    const StoredTensor& tensor(const std::string& name) const;

    const Component& component_;
    std::string title_;
    const Patches* patches_;
    std::set<std::string> used_;
};

} // namespace tintype::nn
