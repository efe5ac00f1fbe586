#include "render/weights/text_encoders.h"

#include "render/weights/anchors.h"
#include "render/weights/fittings.h"
#include "render/weights/names.h"
#include "render/weights/naming.h"

#include <algorithm>
#include <format>

namespace tintype {
namespace {

struct LanguageModel {
    std::vector<Anchor> anchors;
    std::vector<std::string_view> lookalikes; ///< Parts of names that only other networks of its shape have.
    std::vector<std::string_view> used;       ///< Starts of canonical names. The rest is for writing text.
    Naming naming;                            ///< llama.cpp's.
};

const std::vector<LanguageModel>& language_models() {
    static const std::vector<LanguageModel> models{
        {.anchors = {{"encoder.block.0.layer.0.SelfAttention.q.weight"}, {"enc.blk.0.attn_q.weight"}},
         // UMT5 has a table of positions in every block.
         .lookalikes = {"encoder.block.1.layer.0.SelfAttention.relative_attention_bias.", "enc.blk.1.attn_rel_b."},
         .used = {"shared.", "encoder.block.", "encoder.final_layer_norm."},
         .naming = {.modules = {{"token_embd", {"shared"}},
                                {"encoder.embed_tokens", {"shared"}},
                                {"enc.output_norm", {"encoder.final_layer_norm"}}},
                    .stacks = {{"enc.blk",
                                "encoder.block",
                                {{"attn_norm", {"layer.0.layer_norm"}},
                                 {"attn_q", {"layer.0.SelfAttention.q"}},
                                 {"attn_k", {"layer.0.SelfAttention.k"}},
                                 {"attn_v", {"layer.0.SelfAttention.v"}},
                                 {"attn_o", {"layer.0.SelfAttention.o"}},
                                 {"attn_rel_b", {"layer.0.SelfAttention.relative_attention_bias"}},
                                 {"ffn_norm", {"layer.1.layer_norm"}},
                                 {"ffn_gate", {"layer.1.DenseReluDense.wi_0"}},
                                 {"ffn_up", {"layer.1.DenseReluDense.wi_1"}},
                                 {"ffn_down", {"layer.1.DenseReluDense.wo"}}}}}}},
        {.anchors = {{"layers.0.self_attn.q_norm.weight"}, {"blk.0.attn_q_norm.weight"}},
         // Gemma 3 has further norms, and Qwen3-VL sees.
         .lookalikes = {".post_feedforward_layernorm.", ".post_ffw_norm.", "visual."},
         .used = {"embed_tokens.", "layers.", "norm."},
         .naming = {.modules = {{"token_embd", {"embed_tokens"}}, {"output_norm", {"norm"}}},
                    .stacks = {{"blk",
                                "layers",
                                {{"attn_norm", {"input_layernorm"}},
                                 {"attn_q", {"self_attn.q_proj"}},
                                 {"attn_k", {"self_attn.k_proj"}},
                                 {"attn_v", {"self_attn.v_proj"}},
                                 {"attn_q_norm", {"self_attn.q_norm"}},
                                 {"attn_k_norm", {"self_attn.k_norm"}},
                                 {"attn_output", {"self_attn.o_proj"}},
                                 {"ffn_norm", {"post_attention_layernorm"}},
                                 {"ffn_gate", {"mlp.gate_proj"}},
                                 {"ffn_up", {"mlp.up_proj"}},
                                 {"ffn_down", {"mlp.down_proj"}}}}}}},
    };
    return models;
}

struct EncoderNetwork {
    std::string_view name;
    std::string_view label;
    std::string_view table; ///< Of its tokens, which is as wide as the network.
    std::array<std::pair<int, std::string_view>, 3> published;
};

constexpr EncoderNetwork encoder_networks[] = {
    {"clip", "CLIP", "embeddings.token_embedding.weight", {{{768, "L"}, {1024, "H"}, {1280, "G"}}}},
    {"t5", "T5", "shared.weight", {{{768, "Base"}, {2048, "XL"}, {4096, "XXL"}}}},
    {"qwen3", "Qwen3", "embed_tokens.weight", {{{1024, "0.6B"}, {2560, "4B"}, {4096, "8B"}}}},
};

std::optional<FoundTextEncoder> find_language_model(const TensorMap& tensors, const LanguageModel& model) {
    for (const Anchor& anchor : model.anchors) {
        const std::optional prefix = anchor.prefix_in(tensors);
        if (!prefix)
            continue;
        for (const auto& [name, tensor] : tensors)
            if (std::ranges::any_of(model.lookalikes, [&](auto part) { return name.find(part) != name.npos; }))
                return std::nullopt;
        TensorMap named = model.naming.canonical(tensors, *prefix);
        std::erase_if(named, [&](const auto& entry) {
            return std::ranges::none_of(model.used, [&](auto start) { return entry.first.starts_with(start); });
        });
        return FoundTextEncoder{*prefix, std::move(named)};
    }
    return std::nullopt;
}

} // namespace

std::vector<FoundTextEncoder> canonical_text_encoders(const TensorMap& tensors) {
    std::vector<FoundTextEncoder> found;
    for (const std::string& prefix : find_clips(tensors))
        found.push_back({prefix, canonical_clip(tensors, prefix)});
    for (const LanguageModel& model : language_models())
        if (std::optional encoder = find_language_model(tensors, model))
            found.push_back(std::move(*encoder));
    return found;
}

TextEncoderType type_of(const Component& text_encoder) {
    for (const EncoderNetwork& network : encoder_networks)
        if (text_encoder.tensors.contains(network.table))
            return {std::string(network.name), extent(text_encoder, network.table, 1)};
    return {};
}

std::string TextEncoderType::label() const {
    const auto* known = std::ranges::find(encoder_networks, network, &EncoderNetwork::name);
    if (known == std::end(encoder_networks))
        return "a text encoder of another kind";
    for (const auto& [published_width, size] : known->published)
        if (width == published_width)
            return std::format("{}-{}", known->label, size);
    return width == 0 ? std::string(known->label) : std::format("{}, {} wide", known->label, width);
}

} // namespace tintype
