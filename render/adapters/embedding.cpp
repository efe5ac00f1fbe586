#include "render/adapters/embedding.h"

#include "backends/platform/utf8_path.h"
#include "render/adapters/factor.h"
#include "render/adapters/layer_names.h"
#include "render/adapters/refusals.h"
#include "render/text/clip_tokenizer.h"
#include "render/weights/adapters.h"
#include "render/weights/fittings.h"
#include "render/weights/layout.h"
#include "render/weights/model_files.h"

#include <algorithm>
#include <cmath>
#include <format>

namespace tintype {
namespace adapters {
namespace {

std::string listed_widths(std::span<const std::int64_t> widths) {
    std::string text;
    for (const std::int64_t width : widths)
        text += std::format("{}{}", text.empty() ? "" : " and ", width);
    return text;
}

class EmbeddingFile {
public:
    explicit EmbeddingFile(const std::filesystem::path& path) : file_(open_model_files(path)) {
        for (const StoredTensor* tensor : embedding_tensors(file_.tensors)) {
            if (!tensor->dtype)
                refuse(std::format("is stored as {}, which Tintype cannot read", tensor->dtype_name));
            const std::int64_t rows = tensor->shape.size() == 1 ? 1 : tensor->shape.front();
            if (rows > ClipTokenizer::chunk_tokens)
                refuse(std::format("has {} vectors, and an embedding can have {}", rows, ClipTokenizer::chunk_tokens));
            parts_.push_back(reshaped(stored(tensor), rows, tensor->shape.back()));
        }
        if (parts_.empty() || !parts_.front())
            throw bad_input(std::format("{} is not an embedding.", to_utf8(path.filename())),
                            "See what it is with: tintype inspect FILE");
        if (parts_.back().rows != parts_.front().rows)
            refuse("has more vectors for one text encoder than for the other");
    }
    EmbeddingFile(const EmbeddingFile&) = delete;
    EmbeddingFile& operator=(const EmbeddingFile&) = delete;

    int vectors() const { return static_cast<int>(parts_.front().rows); }

    void require_fit(const Checkpoint& checkpoint) const {
        if (transformer_of(checkpoint.family))
            throw misfit(checkpoint, file_.path, "embedding", "", "that reads no embeddings");
        std::vector<std::int64_t> own(parts_.size()), needed;
        std::ranges::transform(parts_, own.begin(), &Factor::cols);
        for (const Component* encoder : text_encoders_of(checkpoint))
            needed.push_back(text_width(*encoder));
        if (own != needed)
            throw misfit(checkpoint, file_.path, "embedding", embedding_family(file_.tensors).value_or(""),
                         std::format("its vectors are {} wide, and the model's are {}", listed_widths(own),
                                     listed_widths(needed)));
    }

    void append_to(std::vector<std::vector<float>>& vectors) const {
        for (std::size_t i = 0; i < parts_.size(); ++i) {
            const std::vector<float> values = floats_of(parts_[i]);
            if (!std::ranges::all_of(values, [](float value) { return std::isfinite(value); }))
                refuse("has values that are not numbers, as failed training leaves them");
            vectors.at(i).insert(vectors[i].end(), values.begin(), values.end());
        }
    }

private:
    [[noreturn]] void refuse(std::string_view fault) const {
        throw bad_input(std::format("The embedding {} {}.", to_utf8(file_.path.filename()), fault),
                        "Take its name out of the prompt, or use another version of it.");
    }

    ModelFiles file_;
    std::vector<Factor> parts_; ///< For each text encoder.
};

} // namespace
} // namespace adapters

int embedding_vectors(const std::filesystem::path& file) {
    return adapters::EmbeddingFile(file).vectors();
}

int check_embedding(const Checkpoint& checkpoint, const std::filesystem::path& file) {
    const adapters::EmbeddingFile embedding(file);
    embedding.require_fit(checkpoint);
    return embedding.vectors();
}

Embeddings read_embeddings(const Checkpoint& checkpoint, std::span<const NamedEmbedding> embeddings) {
    Embeddings all;
    all.vectors.resize(adapters::text_encoders_of(checkpoint).size());
    for (const auto& [name, file] : embeddings) {
        const adapters::EmbeddingFile embedding(file);
        embedding.require_fit(checkpoint);
        embedding.append_to(all.vectors);
        all.names.push_back({name, embedding.vectors()});
    }
    return all;
}

} // namespace tintype
