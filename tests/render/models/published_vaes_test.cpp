#include "render/canvas/pixels.h"
#include "render/models/vae/decoder_runner.h"
#include "render/models/vae/open_vae.h"
#include "render/weights/formats/formats.h"
#include "render/weights/model_info.h"
#include "tests/render/models/small_cases.h"

using namespace tintype;

namespace {

const std::filesystem::path references = test::source_dir / "tests/reference/vaes";

struct PublishedVae {
    std::string name;
    const char* variable;
    const char* model; ///< A small one of its family.
    const char* label;

    std::filesystem::path file() const { return path_from_utf8(qgetenv(variable).toStdString()); }
};

const std::array vaes{PublishedVae{"sd-vae-ft-mse", "TINTYPE_SD_VAE", "bk-sdm-tiny", "Stable Diffusion 1"},
                      PublishedVae{"sdxl-vae", "TINTYPE_SDXL_VAE", "sdxl-single", "SDXL"}};

} // namespace

/// Stability AI's trained VAEs against diffusers in f32. Both halves of SDXL's pass the range of f16 there.
class PublishedVaesTest : public QObject {
    Q_OBJECT

    test::Scratch scratch;
    const test::SmallModels models;
    const ModelFiles latents = read_model_file(references / "latents.safetensors");

    std::filesystem::path modelFor(const PublishedVae& vae) const {
        return scratch / vae.name / "checkpoint.safetensors";
    }

    std::vector<float> latentNamed(const std::string& name) const {
        return test::floats_of(DType::f32, latents.tensors.at(name).bytes);
    }

private slots:
    void initTestCase() {
        qputenv("TINTYPE_HOME", QByteArray::fromStdString(to_utf8(scratch / "home")));
        for (const PublishedVae& vae : vaes) {
            if (vae.file().empty())
                QSKIP(std::format("{} does not name the weights of stabilityai/{}.", vae.variable, vae.name).c_str());
            models.write(vae.model, scratch / vae.name);
        }
    }

    static void bothHalvesAreDiffusers_data() { test::add_tier_rows(); }

    void bothHalvesAreDiffusers() const {
        FETCH_DEVICE(device);
        const DType type = device.tier().activations;
        const Pixels picture = test::read_png(references / "picture.png");
        for (const PublishedVae& vae : vaes) {
            const ModelParts parts{.vae = vae.file()};
            const std::vector latent = latentNamed(vae.name);
            Residency residency(device);

            const std::vector encoded = vae::encode_picture(residency, *vae::open_encoder(modelFor(vae), parts),
                                                            to_planes(picture), picture.width, picture.height);
            const double error = test::worst_error({encoded}, latent);

            const std::unique_ptr model = open_model(modelFor(vae), parts);
            vae::DecoderRunner decoder(residency, model->decoder(), picture.height / vae::pixels_per_latent,
                                       picture.width / vae::pixels_per_latent);
            const double decibels =
                test::psnr(decoder.pixels(latent).rgb, test::read_png(references / (vae.name + ".png")).rgb);

            qInfo("%s: encoded within %.2g, decoded at %.1f dB", vae.name.c_str(), error, decibels);
            QCOMPARE_GE(decibels, test::least_decibels(type));
            if (vae.name == "sdxl-vae" && type != DType::f32) {
                const std::vector rounded = latentNamed(std::format("rounded to {}", name_of(type)));
                QCOMPARE_LT(error, 2 * test::worst_error({rounded}, latent));
                QEXPECT_FAIL("", "This encoder needs more than 16 bits: see docs/models.md.", Continue);
            }
            QCOMPARE_LT(error, test::error_limit(type));
        }
    }

    // The colours were fitted on other pictures.
    void previewsShowThePicture() const {
        Device processor = test::open_f32_processor();
        const Pixels picture = test::read_png(test::source_dir / "tests/reference/starter/castle.png");
        const Pixels small =
            resized(picture, picture.width / vae::pixels_per_latent, picture.height / vae::pixels_per_latent);
        for (const PublishedVae& vae : vaes) {
            const ModelParts parts{.vae = vae.file()};
            Residency residency(processor);
            const std::vector latent = vae::encode_picture(residency, *vae::open_encoder(modelFor(vae), parts),
                                                           to_planes(picture), picture.width, picture.height);
            const LatentColours colours(residency, open_model(modelFor(vae), parts)->decoder(), {});
            const double decibels = test::psnr(colours(latent, small.height, small.width).rgb, small.rgb);
            qInfo("%s: %.1f dB", vae.name.c_str(), decibels);
            QCOMPARE_GE(decibels, 22); // A map that is measured on the decoder reaches 20.
        }
    }

    static void theirLineageIsKnown() {
        QCOMPARE(describe_model(vaes[0].file()).vae_lineage, "sd1");
        QCOMPARE(describe_model(vaes[1].file()).vae_lineage, "sdxl");
    }

    void oneForTheOtherFamilyIsRefused() const {
        for (const auto& [own, other] : {std::tie(vaes[0], vaes[1]), std::tie(vaes[1], vaes[0])})
            VERIFY_REFUSED(open_model(modelFor(own), {.vae = other.file()}),
                           std::format("is a VAE for {}", other.label));
    }
};

QTEST_APPLESS_MAIN(PublishedVaesTest)
#include "published_vaes_test.moc"
