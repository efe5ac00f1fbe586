#pragma once

#include "backends/api/dtype.h"
#include "backends/platform/mapped_file.h"
#include "render/weights/model_parts.h"
#include "render/weights/stored_bytes.h"

#include <nlohmann/json_fwd.hpp>

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

namespace tintype {

/// A tensor where it lies in a mapped file. Its bytes may be unaligned.
struct StoredTensor {
    std::optional<DType> dtype; ///< Empty for a type that we cannot read, which matters only if the tensor is needed.
    std::string dtype_name;
    std::vector<std::int64_t> shape;
    StoredBytes bytes;
    std::shared_ptr<const MappedFile> file;    ///< Keeps the bytes alive. If they are a copy, it points at nothing.
    std::shared_ptr<const StoredTensor> scale; ///< Of scaled fp8: one value, or one for each row. Mostly null.
    bool transposed = false;                   ///< The bytes hold this matrix column by column.
};

using TensorMap = std::map<std::string, StoredTensor, std::less<>>;

/// One network of a model, under the canonical names: those of diffusers, with what its family's layout splits by rows,
/// and for text encoders those of transformers without a leading "text_model." or "model.".
struct Component {
    TensorMap tensors;                            ///< Empty if the model lacks this part.
    std::shared_ptr<const nlohmann::json> config; ///< Its config.json, or an empty object; never null.
};

struct Checkpoint {
    std::filesystem::path path;
    std::string family; ///< The denoiser's.
    Component text_encoder;
    Component text_encoder_2; ///< The larger one of a family that reads two.
    Component denoiser;
    Component vae;
    /// The folder's scheduler_config.json, or what a single file says of itself in the same keys; never null.
    std::shared_ptr<const nlohmann::json> scheduler;
    /// A folder with CLIP's vocab.json and merges.txt: the model's own, or the standard one that Tintype ships.
    std::filesystem::path tokenizer;
    bool zeros_for_empty_negative = false; ///< In place of the encoded empty text.
};

/// Maps a diffusers folder or a single file; no tensor is read. Throws bad_input if it is neither.
/// A network that it does not recognise is left empty; require_drawable() says why.
/// The parts' VAE, text encoders and prediction take the place of the model's own; one that does not fit is bad_input.
/// A VAE or text encoder may also be named by another checkpoint that holds it.
Checkpoint open_checkpoint(const std::filesystem::path& path, const ModelParts& parts = {});

} // namespace tintype
