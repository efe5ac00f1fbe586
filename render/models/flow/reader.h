#pragma once

#include "render/models/flow/transformer.h"

namespace tintype::flow {

/// A family's tokenizers and text encoders.
class Reader {
public:
    /// What reading a prompt would take, and give.
    struct Rehearsal {
        std::shared_ptr<const Graph> graph;
        Text blank;
    };

    virtual ~Reader() = default;

    virtual int text_width() const = 0;
    virtual int pooled_width() const { return 0; }

    virtual std::vector<Text> operator()(Residency& residency, std::span<const std::string> prompts,
                                         const std::stop_token& stop) const = 0;
    virtual Rehearsal rehearse(DType dtype, const std::string& prompt) const = 0;
};

} // namespace tintype::flow
