#include "render/weights/checkpoint.h"
#include "render/weights/model_info.h"
#include "tests/render/weights/fake_model.h"

using namespace tintype;
using namespace tintype::test;
namespace fs = std::filesystem;

namespace {

const Rows unet = {
    {"input_blocks.0.0.weight", {8, 4, 3, 3}},
    {"input_blocks.1.0.in_layers.2.weight", {1}},
    {"input_blocks.1.1.transformer_blocks.0.attn2.to_k.weight", {8, 768}},
    {"input_blocks.2.0.op.weight", {2}},
    {"input_blocks.3.0.skip_connection.weight", {3}},
    {"output_blocks.0.0.emb_layers.1.bias", {4}},
    {"output_blocks.0.1.conv.weight", {5}},
    {"output_blocks.1.0.out_layers.3.weight", {6}},
};
const Rows vae = {{"decoder.conv_in.weight", {8, 4, 3, 3}}};
const Rows clip = {{"embeddings.token_embedding.weight", {10, 768}}, {"embeddings.position_ids", {1, 77}, "I64"}};

Rows single_file(const Rows& unet_rows = unet, const Rows& vae_rows = vae) {
    return prefixed("model.diffusion_model.", unet_rows) + prefixed("first_stage_model.", vae_rows) +
           prefixed("cond_stage_model.transformer.text_model.", clip);
}

QStringList names(const Component& component) {
    QStringList list;
    for (const auto& [name, tensor] : component.tensors)
        list.append(QString::fromStdString(std::format("{} {}", name, elements(tensor.shape))));
    return list;
}

} // namespace

class ModelFilesTest : public QObject {
    Q_OBJECT

    Scratch folder;

    fs::path file(const Rows& rows) { return write_model(folder / "v1.5.safetensors", rows); }

private slots:
    void theStarterIsAnOrdinaryFolder() {
        for (const fs::path& path : {starter, starter / "", starter / "model_index.json"}) {
            const ModelInfo model = describe_model(path);
            QVERIFY(model.path == starter);
            QCOMPARE(model.name + " " + model.kind + " " + model.family, "starter checkpoint sd1");
            QCOMPARE(model.defaults.side, 128);
            QCOMPARE(model.defaults.cfg, 3.0);
            QCOMPARE(model.defaults.sampler + " " + model.defaults.schedule, "euler normal");
            QVERIFY(model.note.find("demo") != std::string::npos && model.examples.at(0) == "a fox");
            require_drawable(model);
        }
        const Checkpoint checkpoint = open_checkpoint(starter);
        QCOMPARE(checkpoint.text_encoder.tensors.size(), 2U + 3 * 16 + 2);
        QVERIFY(checkpoint.denoiser.tensors.contains("conv_in.weight"));
        QVERIFY(checkpoint.vae.config->at("norm_num_groups") == 8);
        QVERIFY(checkpoint.scheduler->at("prediction_type") == "v_prediction");
        QVERIFY(checkpoint.tokenizer == starter / "tokenizer");
        QCOMPARE(describe_model(starter / "vae").kind, "vae");
    }

    void anyPrefixGivesTheSameNames() {
        for (const std::string prefix : {"", "model.diffusion_model.", "model.model.diffusion_model."}) {
            const Rows others = {{"model_ema.diffusion_modelinput_blocks00weight", {1}}, {"betas", {1000}}};
            const Rows averaged = prefixed("ema." + prefix, {{unet[2].name, {1, 768}}});
            const Checkpoint checkpoint =
                open_checkpoint(file(prefixed(prefix, unet + vae + clip) + others + averaged));
            QCOMPARE(
                names(checkpoint.denoiser),
                QStringList(
                    {"conv_in.weight 288", "down_blocks.0.attentions.0.transformer_blocks.0.attn2.to_k.weight 6144",
                     "down_blocks.0.downsamplers.0.conv.weight 2", "down_blocks.0.resnets.0.conv1.weight 1",
                     "down_blocks.1.resnets.0.conv_shortcut.weight 3", "up_blocks.0.resnets.0.time_emb_proj.bias 4",
                     "up_blocks.0.upsamplers.0.conv.weight 5", "up_blocks.1.resnets.0.conv2.weight 6"}));
            QCOMPARE(names(checkpoint.vae), QStringList{"decoder.conv_in.weight 288"});
            QCOMPARE(names(checkpoint.text_encoder), QStringList{"embeddings.token_embedding.weight 7680"});
            QVERIFY(checkpoint.denoiser.config->empty() && checkpoint.scheduler->empty());
            QVERIFY(fs::exists(checkpoint.tokenizer / "merges.txt"));
        }
    }

    void everyVaeAttentionNamingIsOne() {
        const std::string block = "decoder.mid_block.attentions.0.";
        const QStringList expected = {"decoder.conv_in.weight 288", (block + "to_out.0.bias 2").c_str(),
                                      (block + "to_q.bias 1").c_str()};
        for (const Rows& attention : {prefixed("decoder.mid.attn_1.", {{"q.bias", {1}}, {"proj_out.bias", {2}}}),
                                      prefixed(block, {{"query.bias", {1}}, {"proj_attn.bias", {2}}}),
                                      prefixed(block, {{"to_q.bias", {1}}, {"to_out.0.bias", {2}}})})
            QCOMPARE(names(open_checkpoint(file(vae + attention)).vae), expected);
    }

    void markersSetTheScheduler() {
        const auto path =
            file(single_file() + Rows{{"v_pred", {0}}, {"ztsnr", {0}, "I64"}, {"extra.weight", {4}, "C64"}});
        QCOMPARE(open_checkpoint(path).scheduler->dump(),
                 R"({"prediction_type":"v_prediction","rescale_betas_zero_snr":true})");
        QCOMPARE(describe_model(path).name, "v1.5");
        require_drawable(describe_model(path));
    }

    void whatCannotDrawSaysWhy() {
        Rows editing = unet;
        editing[0].shape[1] = 8;
        const std::pair<Rows, const char*> files[] = {
            {unet, "lacks a text encoder (CLIP-L) and a VAE"},
            {unet + clip, "lacks a VAE"},
            {vae + clip, "lacks a denoiser"},
            {vae, "is a VAE, which cannot draw"},
            {{{"lora_unet_x.lora_down.weight", {1, 4}}, {"lora_unet_x.lora_up.weight", {4, 1}}}, "is a LoRA"},
            {{{"emb_params", {2, 768}}}, "is an embedding for Stable Diffusion 1"},
            {single_file(unet + Rows{{"label_emb.0.0.weight", {1, 768 + 5 * 256}}}), "SDXL refiner"},
            {{{"img_in.weight", {1}}}, "an unknown family, which Tintype does not support yet"},
            {single_file(editing), "InstructPix2Pix"},
            {single_file(unet, {{"decoder.conv_in.weight", {8, 16, 3, 3}}}), "4 latent channels beside a VAE for 16"},
            {single_file(unet + Rows{{"out.2.weight.absmax", {1}}}), "quantised by bitsandbytes"},
            {single_file(unet + Rows{{"out.2.weight", {1}, "I8"}}), "weights stored as I8"},
            {{{"a.weight", {1}}, {"b.weight", {1}}}, "2 tensors, such as a.weight"},
            {{}, "no tensors"},
        };
        for (const auto& [rows, words] : files)
            VERIFY_REFUSED(require_drawable(describe_model(file(rows))), words);
    }

    void partsCompleteAModel() {
        const auto part = [&](const char* name, const Rows& rows) { return write_model(folder / name, rows); };
        const fs::path small = part("l", clip), own_vae = part("vae", vae);
        const fs::path large = part("g", {{"token_embedding.weight", {10, 1280}}});
        Rows xl = unet + Rows{{"label_emb.0.0.weight", {8, 2816}}};
        xl[2].shape[1] = 2048;

        const ModelInfo model = describe_model(file(xl));
        QVERIFY(model.kind == "denoiser" && model.latent_channels == 4);
        QVERIFY((model.text_encoders == std::vector<TextEncoderType>{{"clip", 768}, {"clip", 1280}}));
        QVERIFY((describe_model(large).text_encoders == std::vector<TextEncoderType>{{"clip", 1280}}));
        VERIFY_REFUSED(require_drawable(model), "a text encoder (CLIP-L), a text encoder (CLIP-G) and a VAE");
        VERIFY_REFUSED(require_drawable(model, {own_vae, {small}}), "lacks a text encoder (CLIP-G).");
        require_drawable(model, {own_vae, {large, small}});
        QCOMPARE(names(open_checkpoint(model.path, {own_vae, {large, small}}).text_encoder_2),
                 QStringList{"embeddings.token_embedding.weight 12800"});

        const std::pair<ModelParts, const char*> misfits[] = {
            {{part("wide", {{"decoder.conv_in.weight", {8, 16, 3, 3}}})}, "16 latent channels"},
            {{small}, "is a text encoder, not a VAE"},
            {{part("encoder", {{"0.weight", {64, 3, 3, 3}}, {"3.conv.0.weight", {64, 64, 3, 3}}})}, "no decoder"},
            {{{}, {own_vae}}, "is a VAE, not a text encoder"},
            {{{}, {part("h", {{"token_embedding.weight", {10, 1024}}})}}, "is CLIP-H, and"},
            {{{}, {small, part("l2", clip)}}, "both"},
        };
        for (const auto& [parts, words] : misfits)
            VERIFY_REFUSED(require_drawable(model, parts), words);
        QCOMPARE(describe_model(file(single_file(xl))).missing, std::vector<std::string>{"text-encoder"});
    }

    void thePredictionComesFromTheUserOrTheFile() {
        const auto path = write_model(folder / "sidecar.safetensors", single_file());
        write_file(folder / "sidecar.yaml", "model:\r\n  params:\r\n    # parameterization: \"v\"\r\n");
        QVERIFY(open_checkpoint(path).scheduler->empty());
        write_file(folder / "sidecar.yaml", "model:\r\n  params:\r\n    parameterization: \"v\"\r\n");
        QCOMPARE(open_checkpoint(path).scheduler->dump(), R"({"prediction_type":"v_prediction"})");
        QCOMPARE(open_checkpoint(file(single_file() + Rows{{"v_pred", {0}}, {"ztsnr", {0}}}), {.prediction = "epsilon"})
                     .scheduler->dump(),
                 R"({"prediction_type":"epsilon","rescale_betas_zero_snr":false})");
        const auto one_step = write_model(folder / "sdxl_lightning_1step_x0.safetensors", single_file());
        QCOMPARE(open_checkpoint(one_step).scheduler->dump(), R"({"prediction_type":"sample"})");
        const auto merged =
            write_file(folder / "merged.safetensors", framed(R"({"__metadata__":{"modelspec.predict_key":"v"}})"));
        QCOMPARE(open_checkpoint(merged).scheduler->dump(), R"({"prediction_type":"v_prediction"})");
    }

    void distilledModelsHaveTheirOwnDefaults() {
        Rows xl = unet + Rows{{"label_emb.0.0.weight", {8, 2816}}};
        xl[2].shape[1] = 2048;
        const std::tuple<const char*, Rows, const char*> models[] = {
            {"hyperrealism", unet, "512 20 7 dpmpp_2m karras"},
            {"hyperRealism_30", unet, "512 20 7 dpmpp_2m karras"},
            {"realisticVisionV60B1_v51HyperVAE", unet, "512 6 2 dpmpp_sde karras"},
            {"a", unet + Rows{{"time_embedding.cond_proj.weight", {8, 256}}}, "512 4 8 lcm simple"},
            {"b", single_file(unet, {{"decoder.layers.0.weight", {64, 4, 3, 3}}}), "512 1 1 euler simple"},
            {"turbot-1024steps", xl, "1024 25 6 dpmpp_2m karras"},
            {"c", xl + Rows{{"v_pred", {0}}, {"ztsnr", {0}}}, "1024 28 4.5 euler normal"},
            {"sd_xl_turbo_1.0_fp16", xl, "512 4 1 euler_ancestral simple"},
            {"dreamshaperXL_v21TurboDPMSDE", xl, "1024 6 2 dpmpp_sde karras"},
            {"sdxl_lightning_8step", xl, "1024 8 1 euler simple"},
        };
        for (const auto& [name, rows, expected] : models) {
            const ModelDefaults d = describe_model(write_model(folder / name += ".safetensors", rows)).defaults;
            QCOMPARE(std::format("{} {} {} {} {}", d.side, d.steps, d.cfg, d.sampler, d.schedule), expected);
        }
    }

    void anEarlyFoldersSizeIsCorrected() {
        const fs::path model = folder / "early";
        fs::copy(starter, model, fs::copy_options::recursive);
        fs::remove(model / "tintype.json");
        write_file(model / "unet/config.json", R"({"_diffusers_version": "0.6.0", "sample_size": 32})");
        QCOMPARE(describe_model(model).defaults.side, 512);
        write_file(model / "unet/config.json", R"({"_diffusers_version": "0.21.0", "sample_size": 32})");
        QCOMPARE(describe_model(model).defaults.side, 256);
    }

    void foldersHaveVariantsAndShards() {
        const fs::path model = folder / "variants", weights = model / "vae/diffusion_pytorch_model";
        const auto beside = [&](const char* ending) { return fs::path(weights) += ending; };
        fs::copy(starter, model, fs::copy_options::recursive);
        fs::remove(model / "tintype.json");
        fs::remove(beside(".safetensors"));
        VERIFY_REFUSED(require_drawable(describe_model(model)), "lacks a VAE");
        write_file(beside(".bin"), "PK");
        VERIFY_REFUSED(open_checkpoint(model), ".bin is text, not a model");
        write_model(beside(".fp16-00001-of-00002.safetensors"), vae);
        VERIFY_REFUSED(open_checkpoint(model), "only 1 of the 2 shards");
        write_model(beside(".fp16-00002-of-00002.safetensors"), {{"quant_conv.bias", {8}}});
        write_file(beside(".safetensors"), "version https://git-lfs.github.com/spec/v1");
        QCOMPARE(open_checkpoint(model).vae.tensors.size(), 2U);
        write_model(beside(".safetensors"), vae);
        QCOMPARE(open_checkpoint(model).vae.tensors.size(), 1U);
        QCOMPARE(describe_model(model / ".").name, "variants");
        VERIFY_REFUSED(open_checkpoint(folder.path()), "not a diffusers model");
        write_file(model / "unet/config.json", "{\"sample_size\": ");
        VERIFY_REFUSED(open_checkpoint(model), "unet/config.json is damaged");
    }

    void theManifestIsChecked() {
        const fs::path model = folder / "manifest";
        fs::copy(starter, model, fs::copy_options::recursive);
        const auto describe = [&](const char* text) {
            return describe_model(write_file(model / "tintype.json", text).parent_path());
        };
        const ModelInfo info = describe("\xEF\xBB\xBF{\"version\": 1, \"defaults\": {\"side\": 64}, \"later\": 1}");
        QVERIFY(info.name == "manifest" && info.defaults.side == 64 && info.defaults.steps == 20);
        VERIFY_REFUSED(describe(R"({"version": 2})"), "Update Tintype");
        VERIFY_REFUSED(describe(R"({"name": 7})"), "name must be text");
        VERIFY_REFUSED(describe(R"({"examples": "a fox"})"), "examples must be a list");
        VERIFY_REFUSED(describe(R"({"defaults": {"side": 100}})"), "side must be a multiple of 8");
        VERIFY_REFUSED(describe(R"({"defaults": {"steps": 1e99}})"), "steps must be a whole number from 1 to 1000");
    }
};

QTEST_APPLESS_MAIN(ModelFilesTest)
#include "model_files_test.moc"
