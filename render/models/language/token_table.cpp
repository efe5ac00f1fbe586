#include "render/models/language/token_table.h"

#include "backends/platform/error.h"

namespace tintype::language {
namespace {

/// Quantised blocks run on from one row into the next, so a row may start and end within one.
std::vector<float> decoded_row(const Weight::Values& values, std::int64_t row) {
    const std::size_t block = block_of(values.dtype), count = static_cast<std::size_t>(values.cols);
    const std::size_t first = static_cast<std::size_t>(row) * count, before = first % block;
    std::vector<float> decoded((before + count + block - 1) / block * block);
    decode(values.dtype, values.bytes.data() + bytes_of(values.dtype, first - before), decoded);
    const std::span wanted = std::span(decoded).subspan(before, count);
    return {wanted.begin(), wanted.end()};
}

} // namespace

TokenTable::TokenTable(const nn::Parameters& parameters, int entries, int width)
    : table_(parameters.weight("weight", WeightKind::table, entries, width)->parts.front()) {
    if (!table_.patches.empty())
        throw bad_input("A LoRA changes the text encoder's table of tokens, which Tintype cannot do for this model.",
                        "Leave that LoRA out.");
}

std::vector<float> TokenTable::operator()(std::span<const std::int32_t> ids) const {
    std::vector<float> rows;
    rows.reserve(ids.size() * static_cast<std::size_t>(table_.cols));
    for (const std::int32_t id : ids) {
        if (id < 0 || id >= table_.rows)
            throw bad_input("The prompt has words that the model's text encoder lacks.",
                            "It is not the encoder that this model needs: download the model again.");
        const float scale = table_.scale ? decoded_row(*table_.scale, id % table_.scale->rows).front() : 1;
        for (const float value : decoded_row(table_, id))
            rows.push_back(value * scale);
    }
    return rows;
}

} // namespace tintype::language
