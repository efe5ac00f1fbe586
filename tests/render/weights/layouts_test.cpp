#include "render/models/model.h"
#include "render/weights/model_files.h"
#include "render/weights/model_info.h"
#include "render/weights/naming.h"
#include "tests/render/weights/listing.h"

#include <rapidcheck.h>

#include <set>

using namespace tintype;
using namespace tintype::test;
namespace fs = std::filesystem;

namespace {

using Names = std::vector<const char*>;

/// A published model by its listings. Of each network, diffusers' form comes first.
struct Published {
    const char* family;
    const char* repository;
    Names denoiser;
    std::vector<Names> text_encoders;
    Names vae;
    const char* lacks;
};

const Published published_models[] = {
    {"zimage",
     "Tongyi-MAI--Z-Image",
     {"zimage-turbo-diffusers-transformer", "zimage-turbo-single-file"},
     {{"qwen3-4b-safetensors", "qwen3-4b-gguf"}},
     {"flux1-diffusers-vae", "flux1-vae"},
     "lacks a text encoder (Qwen3-4B) and a VAE (FLUX.1's)"},
    {"flux2",
     "black-forest-labs--FLUX.2-klein-4B",
     {"flux2-klein-4b-diffusers-transformer", "flux2-klein-4b-fp8-scaled"},
     {{"qwen3-4b-safetensors", "qwen3-4b-gguf"}},
     {"flux2-diffusers-vae", "flux2-vae"},
     "lacks a text encoder (Qwen3-4B) and a VAE (FLUX.2's)"},
    {"flux1",
     "black-forest-labs--FLUX.1-dev",
     {"flux1-dev-diffusers-transformer", "flux1-dev-bf16", "flux1-dev-fp8-scaled"},
     {{"clip-l"}, {"t5xxl-diffusers", "t5xxl-fp16", "t5xxl-fp8", "t5xxl-fp8-scaled"}},
     {"flux1-diffusers-vae", "flux1-vae"},
     "lacks a text encoder (CLIP-L), a text encoder (T5-XXL) and a VAE"},
};

/// A line of layouts.tsv.
struct Origin {
    std::string canonical, stored;
    std::int64_t first, rows, cols;
};

std::map<std::string, std::vector<Origin>> origins() {
    std::map<std::string, std::vector<Origin>> all;
    std::ifstream file(source_dir / "tests/reference/layouts.tsv");
    std::string listing;
    for (Origin o; file >> listing >> o.canonical >> o.stored >> o.first >> o.rows >> o.cols;)
        all[listing].push_back(o);
    return all;
}

std::vector<std::int64_t> shape_with(std::int64_t rows, std::int64_t cols) {
    return cols == 0 ? std::vector{rows} : std::vector{rows, cols};
}

/// The first block of a network under its original names.
Rows original(const std::string& listing) {
    std::map<std::string, std::vector<std::int64_t>> shapes;
    const std::vector all = origins().at(listing);
    for (const Origin& origin : all)
        shapes[origin.stored] = std::max(shapes[origin.stored], shape_with(origin.first + origin.rows, origin.cols));
    Rows rows;
    for (const auto& [name, shape] : shapes)
        rows.push_back({name, shape});
    return rows;
}

Rows with_shape(Rows rows, std::string_view name, std::vector<std::int64_t> shape) {
    std::ranges::find(rows, name, &Row::name)->shape = std::move(shape);
    return rows;
}

Rows bare(Rows rows) {
    for (Row& row : rows)
        row.name = QString::fromStdString(row.name).remove("model.diffusion_model.").toStdString();
    return rows;
}

/// As stable-diffusion.cpp writes a network: without scales or leading extents of 1, and its matrices in blocks.
Rows quantised(Rows rows) {
    std::erase_if(rows, [](const Row& row) { return row.shape.empty() || elements(row.shape) == 0; });
    for (Row& row : rows) {
        if (row.shape.front() == 1)
            row.shape.erase(row.shape.begin());
        row.dtype = row.shape.size() < 2 ? "F32" : row.shape[1] % 256 == 0 ? "Q4_K" : "Q8_0";
    }
    return rows;
}

/// Rows and columns, since one format's 1x1 convolution is another's matrix.
QStringList sizes(const Component& network) {
    QStringList list;
    for (const auto& [name, tensor] : network.tensors)
        list << std::format("{} {} {}", name, tensor.shape.at(0), elements(tensor.shape) / tensor.shape[0]).c_str();
    return list;
}

QStringList sizes(const Checkpoint& c) {
    return sizes(c.denoiser) + sizes(c.text_encoder) + sizes(c.text_encoder_2) + sizes(c.vae);
}

/// The tensors of a file that its networks do not cover to the last byte.
QStringList unexplained(const fs::path& path) {
    const ModelFiles files = open_model_files(path);
    const Checkpoint checkpoint = assemble_checkpoint(files);
    std::map<const std::byte*, const std::byte*> ends;
    for (const Component* network :
         {&checkpoint.text_encoder, &checkpoint.text_encoder_2, &checkpoint.denoiser, &checkpoint.vae})
        for (const auto& [name, tensor] : network->tensors)
            ends[tensor.bytes.begin()] = tensor.bytes.end();
    QStringList names;
    for (const auto& [name, tensor] : files.tensors) {
        const std::byte* reached = tensor.bytes.begin();
        while (reached != tensor.bytes.end() && ends.contains(reached))
            reached = ends.at(reached);
        // A count of training steps, and T5's second copy of its table.
        if (reached != tensor.bytes.end() && !name.ends_with("num_batches_tracked") &&
            !name.ends_with("encoder.embed_tokens.weight"))
            names << name.c_str();
    }
    return names;
}

} // namespace

#define NEEDS_LISTINGS()                                                                                               \
    if (!fs::exists(listings))                                                                                         \
    QSKIP("There are no listings of published models in ../shared.")

class LayoutsTest : public QObject {
    Q_OBJECT

    Scratch folder;
    const Rows zimage = original("zimage-turbo-single-file"), klein = original("flux2-klein-4b-fp8-scaled");
    const Rows qwen = original("qwen3-4b-safetensors"), t5 = original("t5xxl-diffusers");

    fs::path file(const Rows& rows, const std::string& name = "m") const {
        return write_model(folder / (name + ".safetensors"), rows);
    }

    fs::path diffusers_folder(const Published& model) const {
        const fs::path path = folder / model.repository, configs = listings / "../configs" / model.repository;
        for (const auto& entry : fs::recursive_directory_iterator(configs))
            if (entry.is_regular_file())
                write_file(path / entry.path().lexically_relative(configs), read_file(entry.path()));
        write_model(path / "transformer/diffusion_pytorch_model.safetensors", listing(model.denoiser[0]));
        write_model(path / "vae/diffusion_pytorch_model.safetensors", listing(model.vae[0]));
        for (std::size_t i = 0; i < model.text_encoders.size(); ++i)
            write_model(path / (i == 0 ? "text_encoder" : "text_encoder_2") / "model.safetensors",
                        listing(model.text_encoders[i][0]));
        return path;
    }

    static QString defaults_of(const fs::path& path) {
        const ModelDefaults d = describe_model(path).defaults;
        return std::format("{} {} {} {} {}", d.side, d.steps, d.cfg, d.sampler, d.schedule).c_str();
    }

    /// Whether each tensor is the very bytes that the reference takes it from.
    static void compare_origins(const ModelFiles& files, const Component& network,
                                const std::vector<Origin>& expected) {
        QCOMPARE(network.tensors.size(), expected.size());
        for (const Origin& origin : expected) {
            QVERIFY2(network.tensors.contains(origin.canonical), origin.canonical.c_str());
            const StoredTensor &whole = files.tensors.at(origin.stored), &part = network.tensors.at(origin.canonical);
            const std::size_t row_bytes = bytes_of(*whole.dtype, std::max<std::int64_t>(origin.cols, 1));
            QVERIFY2(part.shape == shape_with(origin.rows, origin.cols), origin.canonical.c_str());
            QVERIFY2(part.bytes.begin() == whole.bytes.begin() + origin.first * row_bytes, origin.canonical.c_str());
            QCOMPARE(part.bytes.size(), origin.rows * row_bytes);
        }
    }

private slots:
    void everyTensorComesFromWhereThePeersTakeIt() {
        QVERIFY(origins().size() >= 4);
        for (const auto& [name, expected] : origins()) {
            for (const fs::path& path :
                 {file(original(name)), write_gguf(folder / "m.gguf", quantised(original(name)))}) {
                const ModelFiles files = open_model_files(path);
                const Checkpoint checkpoint = assemble_checkpoint(files);
                compare_origins(files, checkpoint.family.empty() ? checkpoint.text_encoder : checkpoint.denoiser,
                                expected);
            }
        }
    }

    // diffusers stacks these too, and its scale comes before its shift.
    void diffusersOwnStacksAreCutWithTheirScales() {
        const ModelFiles files = open_model_files(file({
            {"double_stream_modulation_img.linear.weight", {48, 8}},
            {"norm_out.linear.weight", {16, 8}, "F8_E4M3"},
            {"norm_out.linear.weight_scale", {16, 1}},
            {"transformer_blocks.0.ff.linear_in.weight", {48, 8}, "F8_E4M3"},
            {"transformer_blocks.0.ff.linear_in.weight_scale", {}},
            {"single_transformer_blocks.11.attn.to_qkv_mlp_proj.weight", {56, 8}},
        }));
        const Component denoiser = assemble_checkpoint(files).denoiser;
        const std::string single = "single_transformer_blocks.11.attn.", fused = single + "to_qkv_mlp_proj.weight";
        const std::string ff = "transformer_blocks.0.ff.", modulation = "double_stream_modulation_img.linear.weight";
        compare_origins(files, denoiser,
                        {{modulation, modulation, 0, 48, 8},
                         {"norm_out.scale.weight", "norm_out.linear.weight", 0, 8, 8},
                         {"norm_out.shift.weight", "norm_out.linear.weight", 8, 8, 8},
                         {ff + "gate.weight", ff + "linear_in.weight", 0, 24, 8},
                         {ff + "value.weight", ff + "linear_in.weight", 24, 24, 8},
                         {single + "to_q.weight", fused, 0, 8, 8},
                         {single + "to_k.weight", fused, 8, 8, 8},
                         {single + "to_v.weight", fused, 16, 8, 8},
                         {single + "gate.weight", fused, 24, 16, 8},
                         {single + "value.weight", fused, 40, 16, 8}});
        const StoredBytes scales = files.tensors.at("norm_out.linear.weight").scale->bytes;
        const StoredBytes shifts = denoiser.tensors.at("norm_out.shift.weight").scale->bytes;
        QVERIFY(shifts.begin() == scales.begin() + 32 && shifts.end() == scales.end());
        QCOMPARE(denoiser.tensors.at(ff + "value.weight").scale, files.tensors.at(ff + "linear_in.weight").scale);
    }

    void cuttingNeverLosesOrInventsBytes() {
        const Naming naming{.stacks = {{"b", "blocks", {{"all", {"q", "k", "up", "down"}, 2}}}}};
        QVERIFY(rc::check([&] {
            const DType dtype = *rc::gen::element(DType::f16, DType::q8_0, DType::q4_k);
            const std::int64_t cols = *rc::gen::element(0, 3, 8, 16, 48), rows = *rc::gen::inRange(0, 40) * 4;
            const std::vector<std::byte> bytes(bytes_of(dtype, rows * cols / block_of(dtype) * block_of(dtype)));
            RC_PRE(rows * cols % block_of(dtype) == 0);
            const StoredTensor whole{.dtype = dtype, .shape = {rows, cols}, .bytes = std::span(bytes)};
            std::size_t total = 0;
            for (const auto& [name, part] : naming.canonical({{"b.7.all.weight", whole}}, "")) {
                RC_ASSERT(elements(part.shape) % block_of(dtype) == 0);
                RC_ASSERT(part.bytes.size() == bytes_of(dtype, elements(part.shape)));
                RC_ASSERT(part.bytes.end() <= whole.bytes.end());
                total += part.bytes.size();
            }
            RC_ASSERT(total == bytes.size());
        }));
    }

    void onlyWhatMeansNothingIsDropped() {
        const Component denoiser =
            open_checkpoint(file(zimage + Rows{{"norm_final.weight", {3840}}, {"layers.0.new.weight", {8}}})).denoiser;
        QVERIFY(!denoiser.tensors.contains("norm_final.weight") && denoiser.tensors.contains("layers.0.new.weight"));
        QCOMPARE(sizes(open_checkpoint(file(qwen + Rows{{"output.weight", {8, 2560}}})).text_encoder),
                 sizes(open_checkpoint(file(qwen, "plain")).text_encoder));
    }

    void relativesAreRefusedByName() {
        const std::pair<Rows, const char*> relatives[] = {
            {with_shape(klein, "txt_in.weight", {3072, 15360}), "FLUX.2 dev"},
            {with_shape(klein, "img_in.weight", {3072, 256}), "reads other pictures"},
            {zimage + Rows{{"siglip_pad_token", {1, 3840}}}, "Z-Image Omni"},
            {zimage + Rows{{"layers.0.attention.qkv.weight.absmax", {8}}}, "bitsandbytes"},
            {zimage + Rows{{"vae.decoder.conv_in.weight", {8, 32, 3, 3}}}, "beside a VAE for 32"},
            {with_shape(original("flux1-dev-bf16"), "img_in.weight", {3072, 384}), "FLUX.1 Fill"},
            {with_shape(original("flux1-dev-bf16"), "img_in.weight", {3072, 128}), "FLUX.1 Depth or Canny"},
        };
        for (const auto& [rows, words] : relatives)
            VERIFY_REFUSED(require_drawable(describe_model(file(rows))), words);
    }

    void aPartMustBeTheRightNetwork() {
        const ModelInfo large = describe_model(file(with_shape(klein, "txt_in.weight", {3072, 12288}), "klein"));
        const Rows qwen_8b = with_shape(qwen, "token_embd.weight", {8, 4096});
        const fs::path vae = file({{"decoder.conv_in.weight", {8, 32, 3, 3}}}, "vae");
        require_drawable(large, {vae, {file(qwen_8b)}});
        VERIFY_REFUSED(require_drawable(large, {vae}), "lacks a text encoder (Qwen3-8B).");
        const std::pair<Rows, const char*> misfits[] = {
            {t5, "is T5-XXL, and"},
            {qwen, "is Qwen3-4B, and"},
            {qwen_8b + Rows{{"blk.0.attn_q.weight_scale_2", {}}}, "as NVFP4"},
            {qwen_8b + Rows{{"blk.0.post_ffw_norm.weight", {8}}}, "of another kind"},
            {t5 + Rows{{"enc.blk.1.attn_rel_b.weight", {32, 64}}}, "of another kind"},
        };
        for (const auto& [rows, words] : misfits)
            VERIFY_REFUSED(require_drawable(large, {vae, {file(rows)}}), words);
        VERIFY_REFUSED(require_drawable(describe_model(file(zimage)), {vae}), "32 latent channels");
    }

    void aCheckpointLendsWhatNoOtherFileGives() {
        const fs::path model = file(klein), own = file(with_shape(qwen, "token_embd.weight", {8, 2560}), "own");
        const fs::path lender = file(zimage + prefixed("text_encoders.qwen3_4b.transformer.", qwen), "lender");
        const auto tokens = [&](std::vector<fs::path> files) {
            return open_checkpoint(model, {{}, std::move(files)})
                .text_encoder.tensors.at("embed_tokens.weight")
                .shape[0];
        };
        QCOMPARE(tokens({lender}), 151936);
        QCOMPARE(tokens({lender, own}), 8);
    }

    void theDefaultsSuitEachModel() {
        Rows dev = original("flux1-dev-bf16"), schnell = dev;
        std::erase_if(schnell, [](const Row& row) { return row.name.starts_with("guidance_in."); });
        const std::tuple<const char*, Rows, const char*> models[] = {
            {"z_image_turbo_bf16", zimage, "8 1"},   {"moodyMix_zitV3", zimage, "8 1"},
            {"z_image_bf16", zimage, "30 4"},        {"z-image-Q4_K_M", zimage, "30 4"},
            {"zImageBase_v1", zimage, "30 4"},       {"flux-2-klein-4b", klein, "4 1"},
            {"flux-2-klein-base-4b", klein, "50 4"}, {"a", dev, "28 3.5"},
            {"hyper-8steps", dev, "8 3.5"},          {"b", schnell, "4 1"},
        };
        for (const auto& [name, rows, expected] : models)
            QCOMPARE(defaults_of(file(rows, name)), QString("1024 %1 euler simple").arg(expected));
        write_model(folder / "base/transformer/model.safetensors", klein);
        write_file(folder / "base/model_index.json", R"({"_class_name": "Flux2KleinPipeline", "is_distilled": true})");
        QCOMPARE(defaults_of(folder / "base"), "1024 4 1 euler simple");
        write_file(folder / "base/model_index.json", R"({"_class_name": "Flux2KleinPipeline"})");
        QCOMPARE(defaults_of(folder / "base"), "1024 50 4 euler simple");
    }

    void everyFormOfAPublishedModelIsTheSameModel() {
        NEEDS_LISTINGS();
        for (const Published& model : published_models) {
            const fs::path whole = diffusers_folder(model);
            const QStringList expected = sizes(open_checkpoint(whole));
            std::vector<std::pair<fs::path, ModelParts>> forms{{whole, {}}};

            // Between them, these use every listing.
            const auto pick = [](const Names& names, std::size_t i) { return std::string(names[i % names.size()]); };
            for (std::size_t i = 0; i < std::max(model.denoiser.size(), model.text_encoders.back().size()); ++i) {
                const std::string stem = std::format("{}-{}", model.family, i);
                ModelParts parts{file(listing(pick(model.vae, i)), stem + "-vae")};
                for (const Names& encoder : model.text_encoders)
                    parts.text_encoders.push_back(
                        pick(encoder, i).ends_with("gguf")
                            ? write_gguf(folder / (stem + "-text.gguf"), completed(pick(encoder, i)))
                            : file(completed(pick(encoder, i)), stem + pick(encoder, i)));
                forms.emplace_back(file(completed(pick(model.denoiser, i)), stem), parts);
            }
            const Rows denoiser = bare(completed(model.denoiser[1]));
            forms.emplace_back(write_gguf(folder / "m.gguf", quantised(denoiser)), forms.back().second);
            VERIFY_REFUSED(require_drawable(describe_model(forms.back().first)), model.lacks);

            Rows others = prefixed("vae.", listing(model.vae[1]));
            for (const Names& encoder : model.text_encoders)
                others =
                    others + prefixed(std::format("text_encoders.{}.transformer.", encoder[0]), listing(encoder[0]));
            forms.push_back({file(prefixed("model.diffusion_model.", denoiser) + others, "all"), {}});
            forms.push_back({file(denoiser + others, "bare"), {}});

            for (const auto& [path, parts] : forms) {
                QCOMPARE(describe_model(path).family, model.family);
                QCOMPARE(sizes(open_checkpoint(path, parts)), expected);
                QCOMPARE(unexplained(path), QStringList());
                for (const fs::path& part : parts.text_encoders)
                    QCOMPARE(unexplained(part), QStringList());
                if (!parts.vae.empty())
                    QCOMPARE(unexplained(parts.vae), QStringList());
                open_model(path, parts);
            }
        }
    }
};

QTEST_APPLESS_MAIN(LayoutsTest)
#include "layouts_test.moc"
