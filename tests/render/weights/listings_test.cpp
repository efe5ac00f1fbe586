#include "render/models/model.h"
#include "render/models/sd/unet.h"
#include "render/models/upscale/upscaler.h"
#include "render/models/vae/open_vae.h"
#include "render/weights/checkpoint.h"
#include "render/weights/controlnets.h"
#include "render/weights/model_files.h"
#include "render/weights/model_info.h"
#include "render/weights/upscalers.h"
#include "tests/render/weights/listing.h"

using namespace tintype;
using namespace tintype::test;

namespace {

// Element counts, since one format's 1x1 convolution is another's matrix.
QStringList counts(const Rows& rows) {
    QStringList list;
    for (const Row& row : rows)
        if (!row.name.ends_with("position_ids"))
            list.append(
                QString::fromStdString(std::format("{} {}", row.name, elements(row.shape))).remove("text_model."));
    list.sort();
    return list;
}

QStringList counts(const Component& component) {
    Rows rows;
    for (const auto& [name, tensor] : component.tensors)
        rows.push_back({name, tensor.shape});
    return counts(rows);
}

// What files hold besides their networks: noise schedules, markers, averaged copies, and leftovers of CLIP's training.
bool is_no_weight(const std::string& name) {
    return name.find('.') == name.npos || name.starts_with("model_ema.") || name.starts_with("edm_vpred.") ||
           name.ends_with("position_ids") || name.ends_with("logit_scale");
}

/// The tensors of a file that are in none of the checkpoint's networks.
QStringList unexplained(const std::filesystem::path& path) {
    const ModelFiles files = open_model_files(path);
    const Checkpoint checkpoint = assemble_checkpoint(files);
    std::set<const std::byte*> taken;
    for (const Component* network :
         {&checkpoint.text_encoder, &checkpoint.text_encoder_2, &checkpoint.denoiser, &checkpoint.vae})
        for (const auto& [name, tensor] : network->tensors)
            taken.insert(tensor.bytes.data());
    QStringList names;
    for (const auto& [name, tensor] : files.tensors)
        if (!taken.contains(tensor.bytes.data()) && !is_no_weight(name))
            names << name.c_str();
    return names;
}

Rows without(Rows rows, std::string_view part) {
    std::erase_if(rows, [&](const Row& row) { return row.name.find(part) != row.name.npos; });
    return rows;
}

// Kind and family, then the listings that have them.
constexpr std::pair<const char*, const char*> verdicts[] = {
    {"checkpoint sd1", "sd15-single-file"},
    {"checkpoint sd2", "sd21-single-file"},
    {"checkpoint sdxl", "sdxl-single-file"},
    {"denoiser sd1", "sd15-diffusers-unet sd15-inpainting-unet"},
    {"denoiser sd2", "sdturbo-diffusers-unet"},
    {"denoiser sdxl", "sdxl-diffusers-unet sdxl-vega-unet"},
    {"denoiser flux1", "flux1-dev-bf16 flux1-dev-diffusers-transformer flux1-dev-fp8-scaled"},
    {"denoiser flux2", "flux2-klein-4b-diffusers-transformer flux2-klein-4b-fp8-scaled flux2-klein-9b-bf16"},
    {"denoiser zimage", "zimage-turbo-diffusers-transformer zimage-turbo-single-file"},
    {"vae ", "sd-vae-ldm-names sd15-diffusers-vae sd2-diffusers-vae sdxl-diffusers-vae taesd-decoder taesd-diffusers"},
    {"vae flux1", "flux1-vae flux1-diffusers-vae taef1-diffusers"},
    {"vae flux2", "flux2-vae flux2-diffusers-vae taef2-decoder taef2-encoder"},
    {"text-encoder ", "clip-l sd15-diffusers-text-encoder sdxl-diffusers-text-encoder qwen3-4b-safetensors"},
    {"text-encoder sd2", "sdturbo-diffusers-text-encoder"},
    {"text-encoder sdxl", "sdxl-diffusers-text-encoder-2"},
    {"text-encoder flux1", "t5xxl-diffusers t5xxl-fp16 t5xxl-fp8 t5xxl-fp8-scaled"},
    {"lora sd1", "sd15-lora-diffusers sd15-lora-diffusers-processor sd15-lora-kohya"},
    {"lora sdxl", "sdxl-loha sdxl-lokr sdxl-lora-diffusers-processor sdxl-lora-kohya-diffusers-blocks"},
    {"lora flux1",
     "flux1-dora-onetrainer flux1-lora-aitoolkit flux1-lora-diffusers flux1-lora-kohya flux1-lora-kohya-te1"},
    {"lora flux2", "flux2-klein-4b-lora-kohya flux2-klein-9b-lora-peft"},
    {"lora zimage", "zimage-lokr zimage-lora-aitoolkit"},
    {"embedding sd1", "sd15-embedding-a1111 sd15-embedding-diffusers sd15-embedding-diffusers-safetensors "
                      "sd15-embedding-emb-params sd15-embedding-safetensors"},
    {"embedding sd2", "sd21-embedding-a1111"},
    {"embedding sdxl", "sdxl-embedding"},
    {"controlnet sd1", "sd15-controlnet"},
    {"controlnet sdxl", "sdxl-controlnet-diffusers"},
    {"upscaler ", "esrgan-compact-animevideov3 esrgan-new-names esrgan-old-names esrgan-real-names"},
};

} // namespace

class ListingsTest : public QObject {
    Q_OBJECT

    Scratch folder;

private slots:
    void initTestCase() {
        if (!std::filesystem::exists(listings))
            QSKIP("There are no listings of published models in ../shared.");
    }

    void theSingleFileHasDiffusersNames() {
        const Rows published = listing("sd15-single-file");
        Rows older = published + listing("sd15-single-file-ema-extra");
        for (Row& row : older)
            row.name = QString::fromStdString(row.name).remove("text_model.").toStdString();
        const Rows repacked = prefixed("unet.", listing("sd15-diffusers-unet")) + listing("sd15-diffusers-vae") +
                              listing("sd15-diffusers-text-encoder");
        for (const Rows& rows : {published, older, repacked}) {
            const Checkpoint checkpoint = open_checkpoint(write_model(folder / "sd15.safetensors", rows));
            QCOMPARE(checkpoint.denoiser.tensors.size(), 686U);
            QCOMPARE(counts(checkpoint.denoiser), counts(listing("sd15-diffusers-unet")));
            QCOMPARE(counts(checkpoint.vae), counts(listing("sd15-diffusers-vae")));
            QCOMPARE(counts(checkpoint.text_encoder), counts(listing("sd15-diffusers-text-encoder")));
            require_drawable(describe_model(checkpoint.path));
        }
    }

    void theLaterSingleFilesHaveDiffusersNames() {
        const Checkpoint xl = open_checkpoint(write_model(folder / "xl.safetensors", listing("sdxl-single-file")));
        QCOMPARE(counts(xl.denoiser), counts(listing("sdxl-diffusers-unet")));
        QCOMPARE(counts(xl.vae), counts(listing("sdxl-diffusers-vae")));
        QCOMPARE(counts(xl.text_encoder), counts(listing("sdxl-diffusers-text-encoder")));
        QCOMPARE(counts(xl.text_encoder_2), counts(listing("sdxl-diffusers-text-encoder-2")));

        const Rows used = without(without(listing("sd21-single-file"), "resblocks.23."), "text_projection");
        const Checkpoint sd2 = open_checkpoint(write_model(folder / "sd2.safetensors", used));
        QCOMPARE(counts(sd2.denoiser), counts(listing("sdturbo-diffusers-unet")));
        QCOMPARE(counts(sd2.text_encoder), counts(listing("sdturbo-diffusers-text-encoder")));
    }

    void controlNetsUpscalersAndEncodersLoad() {
        const auto file = [&](const std::string& name, const Rows& rows) {
            return write_model(folder / (name + ".safetensors"), rows);
        };
        const Rows sd15 = listing("sd15-single-file");
        const Rows inpainting = without(sd15, "model.diffusion_model.") + listing("sd15-inpainting-unet");
        for (const auto& [model, control] : {std::pair{sd15, "sd15-controlnet"},
                                             {inpainting, "sd15-controlnet"},
                                             {listing("sdxl-single-file"), "sdxl-controlnet-diffusers"}}) {
            const std::filesystem::path path = file("model", model);
            const Rows rows = listing(control);
            QCOMPARE(open_controlnet_file(file(control, rows), describe_model(path).family).tensors.size(),
                     rows.size());
            const auto opened = open_model(path, {.controls = {{file(control, rows)}}});
            QCOMPARE(opened->inpaints(), counts(model) == counts(inpainting));
            QCOMPARE(vae::open_encoder(path, {})->latent_channels(), 4);
        }

        // The excerpts have the first and the last block under the new names, and all else under the old ones.
        Rows newer = without(listing("esrgan-new-names"), "RRDB_trunk."),
             older = without(listing("esrgan-old-names"), ".RDB");
        for (const Row& row : listing("esrgan-new-names")) {
            for (int block = 0; block < 23 && row.name.starts_with("RRDB_trunk.0."); ++block) {
                const std::string within = row.name.substr(13, 10), leaf = row.name.substr(23);
                newer.push_back({std::format("RRDB_trunk.{}.{}{}", block, within, leaf), row.shape});
                older.push_back({std::format("model.1.sub.{}.{}.0{}", block, within, leaf), row.shape});
            }
        }
        for (const Rows& rows : {newer, older, listing("esrgan-compact-animevideov3")}) {
            QCOMPARE(open_upscaler_file(file("upscaler", rows)).network.tensors.size(), rows.size());
            QCOMPARE(upscale::open_upscaler(file("upscaler", rows))->fittings().scale, 4);
        }
    }

    void everySingleFileLoads() {
        const Rows xl = listing("sdxl-single-file");
        const std::pair<const char*, Rows> files[] = {
            {"sd1", listing("sd15-single-file") + listing("sd15-single-file-ema-extra")},
            {"sd2", listing("sd21-single-file")},
            {"sd2", without(listing("sd21-single-file"), "resblocks.23.")},
            {"sdxl", xl + listing("sdxl-single-file-optional-extra")},
            {"sdxl", without(without(xl, "encoder.layers.11."), "final_layer_norm")},
        };
        for (const auto& [family, rows] : files) {
            const auto path = write_model(folder / "whole.safetensors", rows);
            QCOMPARE(describe_model(path).family, family);
            QCOMPARE(unexplained(path), QStringList());
            open_model(path);
        }
        VERIFY_REFUSED(open_model(write_model(folder / "cut.safetensors", without(xl, "resblocks.31."))),
                       "second text encoder");
    }

    void theBenchmarksHaveThePublishedShapes() {
        for (const auto& [name, config] : {std::pair{"sd15-diffusers-unet", sd::UNetConfig::sd1()},
                                           {"sdxl-diffusers-unet", sd::UNetConfig::sdxl()}}) {
            const Checkpoint checkpoint = open_checkpoint(write_model(folder / "unet.safetensors", listing(name)));
            nn::StoredSource source(checkpoint.denoiser, name);
            const sd::UNet unet(nn::Parameters(source), config);
            source.require_all_used();
            QCOMPARE(sd::UNetConfig::of(source, checkpoint.family).middle.front().heads, config.middle.front().heads);
        }
    }

    // Vega's listing has no shapes, and its tensors are some of SDXL's.
    void vegaLoads() {
        std::set<std::string> kept;
        for (const Row& row : listing("sdxl-vega-unet"))
            kept.insert(row.name);
        Rows rows = listing("sdxl-single-file");
        std::erase_if(rows, [&](const Row& row) { return row.name.starts_with("model.") && !kept.contains(row.name); });
        const auto path = write_model(folder / "vega.safetensors", rows);
        QCOMPARE(open_checkpoint(path).denoiser.tensors.size(), kept.size());
        open_model(path);
    }

    void everyFolderLoadsAndSoDoItsFilesAlone() {
        const std::pair<const char*, std::vector<const char*>> models[] = {
            {"runwayml--stable-diffusion-v1-5",
             {"sd15-diffusers-unet", "sd15-diffusers-vae", "sd15-diffusers-text-encoder"}},
            {"stabilityai--stable-diffusion-2-1",
             {"sdturbo-diffusers-unet", "sd2-diffusers-vae", "sdturbo-diffusers-text-encoder"}},
            {"stabilityai--sdxl-turbo",
             {"sdxl-diffusers-unet", "sdxl-diffusers-vae", "sdxl-diffusers-text-encoder",
              "sdxl-diffusers-text-encoder-2"}},
            {"stabilityai--stable-diffusion-xl-base-1.0",
             {"sdxl-diffusers-unet", "sd-vae-ldm-names", "clip-l", "sdxl-diffusers-text-encoder-2"}},
        };
        QStringList defaults;
        for (const auto& [name, networks] : models) {
            const std::filesystem::path model = folder / name, configs = listings / "../configs" / name;
            for (const auto& entry : std::filesystem::recursive_directory_iterator(configs))
                if (entry.is_regular_file())
                    write_file(model / entry.path().lexically_relative(configs), read_file(entry.path()));
            std::vector<std::filesystem::path> files;
            for (const char* subfolder : {"unet", "vae", "text_encoder", "text_encoder_2"})
                if (files.size() < networks.size())
                    files.push_back(
                        write_model(model / subfolder / "model.safetensors", listing(networks[files.size()])));
            QCOMPARE(unexplained(model), QStringList());
            open_model(model);
            open_model(files[0], {files[1], {files.begin() + 2, files.end()}});
            const ModelDefaults d = describe_model(model).defaults;
            defaults << std::format("{} {} {}", d.side, d.steps, d.cfg).c_str();
        }
        QCOMPARE(defaults, QStringList({"512 20 7", "768 20 7", "512 4 1", "1024 25 6"}));
    }

    void everyListingIsClassified_data() {
        QTest::addColumn<QString>("verdict");
        for (const auto& [verdict, names] : verdicts)
            for (const QByteArray& name : QByteArray(names).split(' '))
                QTest::newRow(name) << QString(verdict);
    }

    void everyListingIsClassified() {
        QFETCH(QString, verdict);
        const ModelInfo model = describe_model(write_model(folder / "m.safetensors", listing(QTest::currentDataTag())));
        QCOMPARE(QString::fromStdString(model.kind + " " + model.family), verdict);
        QCOMPARE(model.missing.size(), model.kind == "denoiser" ? 2U : 0U);
        if (model.kind == "checkpoint")
            require_drawable(model);
        else
            VERIFY_REFUSED(require_drawable(model), "m.safetensors ");
    }
};

QTEST_APPLESS_MAIN(ListingsTest)
#include "listings_test.moc"
