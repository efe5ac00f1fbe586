#include "render/adapters/embedding.h"
#include "render/weights/model_files.h"
#include "render/weights/model_info.h"
#include "tests/render/adapters/support.h"
#include "tests/render/seeded_model.h"
#include "tests/render/weights/listing.h"

using namespace tintype;
using namespace tintype::test;

namespace {

constexpr std::int64_t width = 32;

Rows layer(const std::string& path, std::int64_t rows) {
    return {{path + ".weight", {rows, width}}, {path + ".bias", {rows}}};
}

const Rows qwen_rows = prefixed("text_encoders.qwen3_4b.transformer.model.",
                                Rows{{"embed_tokens.weight", {8, width}}, {"layers.0.self_attn.q_norm.weight", {8}}} +
                                    layer("layers.0.self_attn.q_proj", width));

/// Under the original names. A LoRA meets the same tensors in diffusers' files.
const std::map<std::string, Rows> small_models{
    {"zimage", Rows{{"cap_pad_token", {1, width}}} + layer("cap_embedder.1", width) +
                   layer("layers.1.attention.qkv", 3 * width) + layer("layers.1.attention.out", width) + qwen_rows},
    {"flux2", layer("double_stream_modulation_img.lin", width) + layer("double_blocks.1.img_mlp.0", 6 * width) +
                  layer("single_blocks.1.linear1", 9 * width) + layer("final_layer.adaLN_modulation.1", 2 * width)},
    {"flux1",
     layer("double_blocks.0.img_mod.lin", width) + layer("txt_in", width) + layer("vector_in.in_layer", width) +
         layer("double_blocks.1.txt_attn.qkv", 3 * width) + layer("single_blocks.1.linear1", 7 * width) +
         prefixed("text_encoders.clip_l.transformer.text_model.",
                  Rows{{"embeddings.token_embedding.weight", {8, width}}} + layer("encoder.layers.0.mlp.fc1", width)) +
         prefixed("text_encoders.t5xxl.transformer.",
                  Rows{{"shared.weight", {8, width}}} + layer("encoder.block.0.layer.0.SelfAttention.q", width))},
};

/// Where a LoRA's rows belong among those of a stored weight: the first, and how many.
using Places = std::vector<std::pair<std::int64_t, std::int64_t>>;

struct Dialect {
    const char* family;
    const char* stored;  ///< The end of the module's path.
    const char* pattern; ///< Of the LoRA's names, with a word for {}.
    const char* down;
    const char* up;
    Places places; ///< In units of the width.
};

const Dialect dialects[] = {
    {"zimage", "attention.qkv", "lora_unet_layers_1_attention_qkv.{}.weight", "lora_down", "lora_up", {{0, 3}}},
    {"zimage", "attention.qkv", "diffusion_model.layers.1.attention.to_k.{}.weight", "lora_A", "lora_B", {{1, 1}}},
    {"zimage", "attention.qkv", "transformer.layers.1.attention.to_v.{}.weight", "lora_A", "lora_B", {{2, 1}}},
    {"zimage", "attention.qkv", "layers.1.attention.to_q.{}.default.weight", "lora_A", "lora_B", {{0, 1}}},
    {"zimage", "attention.out", "lora_unet__layers_1_attention_out.{}.weight", "lora_down", "lora_up", {{0, 1}}},
    {"zimage", "attention.out", "lycoris_layers_1_attention_to_out_0.{}.weight", "lora_down", "lora_up", {{0, 1}}},
    {"zimage", "q_proj", "lora_te_model_layers_0_self_attn_q_proj.{}.weight", "lora_down", "lora_up", {{0, 1}}},
    {"zimage",
     "q_proj",
     "text_encoders.qwen3_4b.transformer.model.layers.0.self_attn.q_proj.{}.weight",
     "lora_down",
     "lora_up",
     {{0, 1}}},
    {"flux2", "linear1", "diffusion_model.single_blocks.1.linear1.{}.weight", "lora_A", "lora_B", {{0, 9}}},
    {"flux2",
     "linear1",
     "transformer.single_transformer_blocks.1.attn.to_qkv_mlp_proj.{}.weight",
     "lora_A",
     "lora_B",
     {{0, 9}}},
    {"flux2", "img_mlp.0", "lora_unet_double_blocks_1_img_mlp_0.{}.weight", "lora_down", "lora_up", {{0, 6}}},
    {"flux2",
     "img_mlp.0",
     "base_model.model.transformer_blocks.1.ff.linear_in.{}.weight",
     "lora_A",
     "lora_B",
     {{0, 6}}},
    {"flux2",
     "adaLN_modulation.1",
     "lora_unet_final_layer_adaLN_modulation_1.{}.weight",
     "lora_down",
     "lora_up",
     {{0, 2}}},
    {"flux2", "adaLN_modulation.1", "transformer.norm_out.linear.{}.weight", "lora_A", "lora_B", {{1, 1}, {0, 1}}},
    {"flux1", "linear1", "lora_unet_single_blocks_1_linear1.{}.weight", "lora_down", "lora_up", {{0, 7}}},
    {"flux1", "linear1", "base_model.model.single_blocks.1.linear1.{}.weight", "lora_A", "lora_B", {{0, 7}}},
    {"flux1", "linear1", "transformer.single_transformer_blocks.1.proj_mlp.{}.weight", "lora_A", "lora_B", {{3, 4}}},
    {"flux1", "linear1", "diffusion_model.single_blocks.1.linear1_qkv.{}.weight", "lora_down", "lora_up", {{0, 3}}},
    {"flux1", "linear1", "single_blocks.1.processor.qkv_lora.{}.weight", "down", "up", {{0, 3}}},
    {"flux1", "txt_attn.qkv", "double_blocks.1.processor.qkv_lora2.{}.weight", "down", "up", {{0, 3}}},
    {"flux1",
     "txt_attn.qkv",
     "lora_transformer_transformer_blocks_1_attn_add_k_proj.{}.weight",
     "lora_down",
     "lora_up",
     {{1, 1}}},
    {"flux1",
     "txt_attn.qkv",
     "transformer.transformer_blocks.1.attn.add_v_proj.{}.weight",
     "lora_A",
     "lora_B",
     {{2, 1}}},
    {"flux1", "fc1", "lora_te1_text_model_encoder_layers_0_mlp_fc1.{}.weight", "lora_down", "lora_up", {{0, 1}}},
    {"flux1",
     "SelfAttention.q",
     "lora_te2_encoder_block_0_layer_0_SelfAttention_q.{}.weight",
     "lora_down",
     "lora_up",
     {{0, 1}}},
    {"flux1",
     "SelfAttention.q",
     "lora_te3_encoder_block_0_layer_0_SelfAttention_q.{}.weight",
     "lora_down",
     "lora_up",
     {{0, 1}}},
    {"flux1",
     "SelfAttention.q",
     "text_encoder_2.encoder.block.0.layer.0.SelfAttention.q.{}.weight",
     "lora_A",
     "lora_B",
     {{0, 1}}},
};

/// A stored tensor as the checkpoint's views of it come out, put back in their order in the file.
std::vector<float> reassembled(const StoredTensor& whole, const Checkpoint& model, const AppliedLoras& applied) {
    std::map<const std::byte*, const StoredTensor*> views;
    for (const Component* network : {&model.denoiser, &model.text_encoder, &model.text_encoder_2})
        for (const auto& [name, tensor] : network->tensors)
            views[tensor.bytes.begin()] = &tensor;
    std::vector<float> values;
    for (const std::byte* at = whole.bytes.begin(); at != whole.bytes.end(); at = views.at(at)->bytes.end())
        std::ranges::copy(patched(*views.at(at), applied), std::back_inserter(values));
    return values;
}

std::vector<float> in_f16(const std::filesystem::path& file, const std::string& name) {
    return values_of(open_model_files(file).tensors.at(name));
}

} // namespace

class TransformerLorasTest : public QObject {
    Q_OBJECT

    Scratch folder;

    ModelFiles small(const std::string& family) const {
        return open_model_files(write_seeded(folder / (family + ".safetensors"), small_models.at(family)));
    }
    std::filesystem::path lora(const Rows& rows) const { return write_seeded(folder / "ink.safetensors", rows); }
    std::filesystem::path listed(const std::string& name) const {
        return write_model(folder / (name + ".safetensors"), completed(name));
    }

private slots:
    void everyDialectReachesItsRowsAndNoOthers() {
        for (const auto& [family, stored, pattern, down_word, up_word, places] : dialects) {
            const ModelFiles files = small(family);
            const Checkpoint model = assemble_checkpoint(files);
            std::int64_t rows = 0;
            for (const auto& [first, count] : places)
                rows += count * width;
            const std::string down = std::vformat(pattern, std::make_format_args(down_word)),
                              up = std::vformat(pattern, std::make_format_args(up_word));
            const auto file = lora({{down, {1, width}}, {up, {rows, 1}}});
            const AppliedLoras applied = apply_loras(model, std::array{Lora{file, 0.5, -2}});
            QVERIFY2(applied.reports.at(0).applied == 1 && applied.reports[0].total == 1, pattern);

            const std::vector inputs = in_f16(file, down), outputs = in_f16(file, up);
            int changed = 0;
            for (const auto& [name, tensor] : files.tensors) {
                std::vector<float> expected = values_of(tensor);
                if (name.ends_with(std::format("{}.weight", stored))) {
                    const float strength = name.starts_with("text_encoders.") ? -2 : 0.5F;
                    for (std::size_t next = 0; const auto& [first, count] : places)
                        for (std::int64_t row = first * width; row < (first + count) * width; ++row, ++next)
                            for (std::int64_t col = 0; col < width; ++col)
                                expected[row * width + col] += strength * outputs[next] * inputs[col];
                    ++changed;
                }
                QVERIFY2(largest_difference(reassembled(tensor, model, applied), expected) < 1e-5F, pattern);
            }
            QCOMPARE(changed, 1);
        }
    }

    // The uncut layer is the reference, which the adapters' test holds to PEFT and LyCORIS.
    void everyKindGivesACutLayerWhatItGivesTheWhole() {
        constexpr std::int64_t rows = 9 * width;
        const Rows low_rank{{"lora_down.weight", {4, width}}, {"lora_up.weight", {rows, 4}}};
        const Rows kinds[] = {
            low_rank + Rows{{"lora_up.bias", {rows}}},
            {{"hada_w1_a", {rows, 2}}, {"hada_w1_b", {2, width}}, {"hada_w2_a", {rows, 2}}, {"hada_w2_b", {2, width}}},
            {{"lokr_w1", {4, 4}}, {"lokr_w2", {rows / 4, width / 4}}},
            {{"diff", {rows, width}}, {"diff_b", {rows}}},
        };
        const std::string path = "single_blocks.1.linear1.";
        ModelFiles plain = small("flux2"), quantised = plain;
        std::vector<std::byte> blocks(bytes_of(DType::q8_0, rows * width));
        for (std::size_t i = 0; i < blocks.size(); ++i) // A block starts with its scale in f16, of about 2^-9.
            blocks[i] = static_cast<std::byte>(i % size_of(DType::q8_0) == 1 ? 0x18 : i * i / 7);
        quantised.tensors[path + "weight"] = {
            .dtype = DType::q8_0, .shape = {rows, width}, .bytes = std::span<const std::byte>(blocks)};

        for (const ModelFiles* files : {&plain, &quantised}) {
            const Checkpoint cut = assemble_checkpoint(*files), whole{.denoiser = {files->tensors}};
            for (const Rows& kind : kinds) {
                for (const Rows& dora : {Rows{}, Rows{{"dora_scale", {rows, 1}}}, Rows{{"dora_scale", {1, width}}}}) {
                    const std::array loras{Lora{lora(prefixed(path, kind + dora + Rows{{"alpha", {}}})), 0.7}};
                    const AppliedLoras to_cut = apply_loras(cut, loras), to_whole = apply_loras(whole, loras);
                    for (const char* leaf : {"weight", "bias"}) {
                        const StoredTensor& tensor = whole.denoiser.tensors.at(path + leaf);
                        QVERIFY2(largest_difference(reassembled(tensor, cut, to_cut), patched(tensor, to_whole)) <
                                     1e-6F,
                                 kind.front().name.c_str());
                    }
                    const StoredTensor& weight = whole.denoiser.tensors.at(path + "weight");
                    QVERIFY(largest_difference(patched(weight, to_whole), values_of(weight)) > 1e-3F);
                }
            }
        }
    }

    void aChangeUnderTwoNamesIsMadeOnce() {
        const auto pair = [](const std::string& module, std::int64_t rows) {
            return prefixed("layers.1.attention." + module,
                            {{".lora_A.weight", {1, width}}, {".lora_B.weight", {rows, 1}}});
        };
        const Checkpoint model = assemble_checkpoint(small("zimage"));
        const auto file = lora(pair("qkv", 3 * width) + pair("to_q", width) + pair("to_k", width) +
                               pair("to_v", width) + pair("out", width) + pair("to_out.0", width));
        const AppliedLoras applied = apply_loras(model, std::array{Lora{file}});
        QCOMPARE(applied.patches.size(), 4U);
        for (const auto& [tensor, patches] : applied.patches)
            QCOMPARE(patches.size(), 1U);
        VERIFY_REFUSED(check_lora(model, lora(pair("qkv", 2 * width))), "other sizes");
        VERIFY_REFUSED(check_embedding(model, lora({{"emb_params", {2, width}}})), "reads no embeddings");
    }

    void everyPublishedLoraFitsEveryFormOfItsModel() {
        if (!std::filesystem::exists(listings))
            QSKIP("There are no listings of published models in ../shared.");
        struct Case {
            std::vector<const char*> models, loras;
            ModelParts parts{};
        };
        const Case cases[] = {
            {{"zimage-turbo-diffusers-transformer", "zimage-turbo-single-file"},
             {"zimage-lora-aitoolkit", "zimage-lokr"}},
            {{"flux2-klein-4b-diffusers-transformer", "flux2-klein-4b-fp8-scaled"}, {"flux2-klein-4b-lora-kohya"}},
            {{"flux2-klein-9b-bf16"}, {"flux2-klein-9b-lora-peft"}},
            {{"flux1-dev-diffusers-transformer", "flux1-dev-bf16", "flux1-dev-fp8-scaled"},
             {"flux1-lora-kohya", "flux1-lora-kohya-te1", "flux1-lora-aitoolkit", "flux1-lora-diffusers",
              "flux1-dora-onetrainer"},
             {.text_encoders = {listed("clip-l"), listed("t5xxl-fp8-scaled")}}},
        };
        for (const Case& own : cases) {
            for (const char* name : own.models) {
                const Checkpoint model = open_checkpoint(listed(name), own.parts);
                for (const char* fitting : own.loras) {
                    const LoraReport report = check_lora(model, listed(fitting));
                    QVERIFY2(report.total >= 8 && report.applied == report.total, fitting);
                }
                for (const Case& other : cases)
                    if (&other != &own && name == own.models.front())
                        VERIFY_REFUSED(check_lora(model, listed(other.loras.front())), "The LoRA");
            }
        }
    }
};

QTEST_APPLESS_MAIN(TransformerLorasTest)
#include "transformer_loras_test.moc"
