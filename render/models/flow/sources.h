#pragma once

#include "render/adapters/lora.h"
#include "render/models/flow/flow_model.h"

#include <cmath>

namespace tintype::flow {

/// A checkpoint's networks with its LoRAs applied, for a family to make its parts of. The checkpoint must outlive it.
class Sources {
public:
    Sources(const Checkpoint& checkpoint, const ModelParts& parts);
    Sources(const Sources&) = delete;
    Sources& operator=(const Sources&) = delete;

    nn::StoredSource& text_encoder() { return text_encoder_; }
    nn::StoredSource& text_encoder_2() { return text_encoder_2_; }
    nn::StoredSource& transformer() { return transformer_; }

    /// As the scheduler's config has it: fixed, or rising with the picture's size. The arguments serve where it is
    /// silent.
    Shift shift(double fixed, bool by_size) const;

    /// Adds the decoder, and refuses a transformer with tensors that nothing has asked for.
    std::unique_ptr<Model> model(FlowModel::Parts parts);

private:
    const Checkpoint& checkpoint_;
    AppliedLoras applied_;
    Component schedule_;
    nn::StoredSource text_encoder_, text_encoder_2_, transformer_, vae_, scheduler_;
};

/// Its logarithm rises in a line, from `low` at `fewest` patches to `high` at `most`.
struct ShiftBySize {
    double fewest = 256, most = 4096;
    double low = 0.5, high = 1.15;

    double operator()(int tokens, int /*steps*/) const {
        return std::exp(std::lerp(low, high, (tokens - fewest) / (most - fewest)));
    }
};

} // namespace tintype::flow
