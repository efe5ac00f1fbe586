#pragma once

#include "render/nn/parameters.h"

namespace tintype::language {

/// A language model's embeddings. They are huge and a prompt needs few, so they are read from the file by the host.
class TokenTable {
public:
    TokenTable(const nn::Parameters& parameters, int entries, int width);

    /// [ids, width]. Throws bad_input for an id that the table lacks.
    std::vector<float> operator()(std::span<const std::int32_t> ids) const;

private:
    Weight::Part table_;
};

} // namespace tintype::language
