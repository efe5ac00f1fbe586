#pragma once

#include "render/weights/checkpoint.h"

#include <string_view>

namespace tintype {

/// What files call a network's modules, where that is not what Tintype calls them. It serves LoRAs too.
struct Naming {
    struct Module {
        std::string_view stored;
        /// Several if the stored module has their rows one after another. None if it means nothing.
        std::vector<std::string_view> canonical;
        /// So many of those, from the first, have as many rows as columns. The others share the remaining rows equally.
        std::size_t squares = 0;
    };

    /// Numbered blocks, under either name. Their modules' paths start after the number.
    struct Stack {
        std::string_view stored;
        std::string_view canonical;
        std::vector<Module> modules;
    };

    struct Meaning {
        std::vector<std::string> paths;
        std::size_t squares = 0;
    };

    std::vector<Module> modules;
    std::vector<Stack> stacks;
    std::vector<std::string_view> single_rows; ///< Matrices of one row, which GGUF files may store as vectors.

    /// Of a module's path, in which dots and underscores count as the same. A path without a rule means itself.
    Meaning meaning(std::string_view path) const;

    /// All that lies under a prefix, by its canonical names. Stacked modules become views of their rows.
    TensorMap canonical(const TensorMap& tensors, std::string_view prefix) const;
};

/// A view of some rows, with their scales. They must start and end between quantised blocks.
StoredTensor rows_of(StoredTensor tensor, std::int64_t first, std::int64_t count);

} // namespace tintype
