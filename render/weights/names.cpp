#include "render/weights/names.h"

#include <format>

namespace tintype {
namespace {

constexpr int max_blocks = 64;

struct Rule {
    std::string_view from;
    std::string_view to;
};

/// Collects tensors by how their names start, then respells what follows.
class Renamer {
public:
    Renamer(const TensorMap& source, std::string_view prefix, std::span<const Rule> spellings = {})
        : source_(source), prefix_(prefix), spellings_(spellings) {}

    bool has(std::string_view start) const {
        const std::string whole = prefix_ + std::string(start);
        const auto first = source_.lower_bound(whole);
        return first != source_.end() && first->first.starts_with(whole);
    }

    /// Returns whether any name starts with `from`.
    bool take(std::string_view from, std::string_view to) {
        const std::string whole = prefix_ + std::string(from);
        for (auto it = source_.lower_bound(whole); it != source_.end() && it->first.starts_with(whole); ++it) {
            std::string name = std::string(to) + it->first.substr(whole.size());
            for (const Rule& rule : spellings_)
                if (const std::size_t at = name.find(rule.from); at != name.npos)
                    name.replace(at, rule.from.size(), rule.to);
            taken_.emplace(std::move(name), it->second);
        }
        return has(from);
    }

    void keep(std::initializer_list<std::string_view> starts) {
        for (const std::string_view start : starts)
            take(start, start);
    }

    TensorMap result() && { return std::move(taken_); }

private:
    const TensorMap& source_;
    std::string prefix_;
    std::span<const Rule> spellings_;
    TensorMap taken_;
};

constexpr Rule unet_modules[] = {
    {"time_embed.0.", "time_embedding.linear_1."},
    {"time_embed.2.", "time_embedding.linear_2."},
    {"input_blocks.0.0.", "conv_in."},
    {"middle_block.0.", "mid_block.resnets.0."},
    {"middle_block.1.", "mid_block.attentions.0."},
    {"middle_block.2.", "mid_block.resnets.1."},
    {"out.0.", "conv_norm_out."},
    {"out.2.", "conv_out."},
};

constexpr Rule unet_spellings[] = {
    {".in_layers.0.", ".norm1."},  {".in_layers.2.", ".conv1."},  {".emb_layers.1.", ".time_emb_proj."},
    {".out_layers.0.", ".norm2."}, {".out_layers.3.", ".conv2."}, {".skip_connection.", ".conv_shortcut."},
};

constexpr Rule vae_spellings[] = {
    {".mid.block_1.", ".mid_block.resnets.0."},
    {".mid.block_2.", ".mid_block.resnets.1."},
    {".mid.attn_1.", ".mid_block.attentions.0."},
    {".down.", ".down_blocks."},
    {".block.", ".resnets."},
    {".downsample.", ".downsamplers.0."},
    {".upsample.", ".upsamplers.0."},
    {".nin_shortcut.", ".conv_shortcut."},
    {".norm_out.", ".conv_norm_out."},
    {".0.norm.", ".0.group_norm."},
    {".q.", ".to_q."},
    {".k.", ".to_k."},
    {".v.", ".to_v."},
    {".proj_out.", ".to_out.0."},
    // Early diffusers.
    {".query.", ".to_q."},
    {".key.", ".to_k."},
    {".value.", ".to_v."},
    {".proj_attn.", ".to_out.0."},
};

// LDM numbers blocks straight through, and diffusers by level and layer: each change of size starts a level.

void take_input_blocks(Renamer& names) {
    for (int block = 1, level = 0, layer = 0; block < max_blocks; ++block) {
        const std::string from = std::format("input_blocks.{}.", block), to = std::format("down_blocks.{}.", level);
        if (names.take(from + "0.op.", to + "downsamplers.0.conv.")) {
            ++level;
            layer = 0;
        } else if (names.take(from + "0.", std::format("{}resnets.{}.", to, layer))) {
            names.take(from + "1.", std::format("{}attentions.{}.", to, layer++));
        }
    }
}

void take_output_blocks(Renamer& names) {
    for (int block = 0, level = 0, layer = 0; block < max_blocks; ++block) {
        const std::string from = std::format("output_blocks.{}.", block), to = std::format("up_blocks.{}.", level);
        if (!names.take(from + "0.", std::format("{}resnets.{}.", to, layer)))
            continue;
        const bool attends = names.has(from + "1.transformer_blocks.");
        if (attends)
            names.take(from + "1.", std::format("{}attentions.{}.", to, layer));
        ++layer;
        if (names.take(from + (attends ? "2.conv." : "1.conv."), to + "upsamplers.0.conv.")) {
            ++level;
            layer = 0;
        }
    }
}

} // namespace

TensorMap canonical_unet(const TensorMap& tensors, std::string_view prefix) {
    Renamer names(tensors, prefix, unet_spellings);
    names.keep({"conv_", "time_embedding.", "class_embedding.", "down_blocks.", "mid_block.", "up_blocks."});
    for (const Rule& rule : unet_modules)
        names.take(rule.from, rule.to);
    take_input_blocks(names);
    take_output_blocks(names);
    return std::move(names).result();
}

TensorMap canonical_vae(const TensorMap& tensors, std::string_view prefix) {
    Renamer names(tensors, prefix, vae_spellings);
    names.keep({"encoder.conv_", "encoder.down", "encoder.mid", "encoder.norm_out.", "quant_conv."});
    names.keep({"decoder.conv_", "decoder.up_blocks.", "decoder.mid", "decoder.norm_out.", "post_quant_conv."});
    // LDM numbers the decoder's levels from the picture inwards, against the order in which they run.
    for (int block = max_blocks, level = 0; block >= 0; --block)
        level += names.take(std::format("decoder.up.{}.", block), std::format("decoder.up_blocks.{}.", level));
    return std::move(names).result();
}

TensorMap canonical_clip(const TensorMap& tensors, std::string_view prefix) {
    Renamer names(tensors, prefix);
    names.keep(
        {"embeddings.token_embedding.", "embeddings.position_embedding.", "encoder.layers.", "final_layer_norm."});
    return std::move(names).result();
}

} // namespace tintype
