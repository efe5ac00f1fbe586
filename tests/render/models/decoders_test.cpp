#include "render/graph/operations.h"
#include "render/models/vae/decoder_runner.h"
#include "render/models/vae/open_vae.h"
#include "render/pipeline/preview.h"
#include "tests/render/engine/drawing.h"
#include "tests/render/seeded_model.h"
#include "tests/render/weights/listing.h"

using namespace tintype;
using namespace tintype::test;

namespace {

/// Made-up weights, but for statistics that tell their own index.
class CountingSource final : public nn::Source {
public:
    Weight::Part part(const std::string& name, std::int64_t rows, std::int64_t cols) override {
        if (!name.starts_with("bn."))
            return {{DType::f16, rows, cols}};
        std::vector<float> values(static_cast<std::size_t>(rows));
        std::iota(values.begin(), values.end(), name == "bn.running_mean" ? 1000.0F : 0.0F);
        return {nn::owned_values(std::move(values), rows, cols)};
    }
};

/// Its red is the latent's last channel, and its green and blue are nothing.
class LastChannel final : public vae::Decoder {
public:
    explicit LastChannel(int channels) : channels_(channels) {
        std::vector<float> identity(std::size_t{3} * 3 * 9), pick(3 * static_cast<std::size_t>(channels));
        identity[4] = 1;
        pick[channels - 1] = 0.5F;
        first_ = weight(WeightKind::matrix, channels, std::move(pick));
        enlarge_ = weight(WeightKind::filter, 3, std::move(identity));
    }

    int latent_channels() const override { return channels_; }
    void before(std::span<float> /*latent*/, int /*width*/) const override {}
    Tensor operator()(Tensor latent) const override {
        Tensor x = linear(latent, first_, nullptr);
        for (int size = 1; size < vae::pixels_per_latent; size *= 2)
            x = upsampled_conv2d(x, enlarge_, nullptr, 2 * x.shape().height, 2 * x.shape().width);
        return x;
    }

private:
    static WeightPtr weight(WeightKind kind, int inputs, std::vector<float> values) {
        const std::int64_t cols = std::ssize(values) / 3;
        return std::make_shared<const Weight>(Weight{
            kind, padded_channels(3), padded_channels(inputs), {{nn::owned_values(std::move(values), 3, cols)}}});
    }

    int channels_;
    WeightPtr first_, enlarge_;
};

} // namespace

class DecodersTest : public QObject {
    Q_OBJECT

    Scratch folder;
    Backend backend_{"cpu"};
    Device device_{backend_, 0, backend_.devices().front().tier_count - 1};

private slots:
    void eachPixelOfAPatchHasItsOwnStatistics() {
        constexpr int height = 3, width = 5;
        CountingSource source;
        std::vector<float> latent(std::size_t{32} * height * width, 2);
        vae::published_decoder(source, 32)->before(latent, width);
        for (std::size_t i = 0; i < latent.size(); ++i) {
            const auto channel = static_cast<int>(i) / (height * width), y = static_cast<int>(i) / width % height,
                       x = static_cast<int>(i) % width;
            const auto packed = static_cast<float>(4 * channel + 2 * (y % 2) + x % 2);
            QCOMPARE(latent[i], 2 * std::sqrt(packed + 1e-4F) + 1000 + packed);
        }
    }

    void sixteenChannelsAreScaledAndShifted() {
        CountingSource source;
        std::vector<float> latent(16, 0.7222F);
        vae::published_decoder(source, 16)->before(latent, 1);
        QCOMPARE(latent.back(), 2.1159F);
    }

    void aTinyDecoderWithPoolsMatchesTorch() {
        const auto reference = nlohmann::json::parse(read_file(source_dir / "tests/reference/tiny_decoder.json"));
        Rows rows;
        for (const auto& [name, shape] : reference.at("shapes").items())
            rows.push_back({name, shape});
        const auto decoder = vae::open_tiny_decoder(write_seeded(folder / "taef2.safetensors", rows));
        Residency residency(device_);
        const std::vector picture =
            vae::DecoderRunner(residency, *decoder, 1, 3)(seeded_values({"latent_embedding", {1, 32, 1, 3}}));
        const std::vector<float> expected = reference.at("picture");
        QVERIFY(std::ranges::equal(picture, expected, [](float a, float b) { return std::abs(a - b) < 5e-3F; }));
    }

    void previewsTellEveryChannelApart() {
        Residency residency(device_);
        for (const int channels : {4, 16, 32}) {
            // Pixel i has channel i alone.
            std::vector<float> latent(static_cast<std::size_t>(channels * channels));
            for (int i = 0; i < channels; ++i)
                latent[i * channels + i] = 1;
            const Pixels preview = LatentColours(residency, LastChannel(channels), {})(latent, 1, channels);
            for (int i = 0; i < channels; ++i)
                QVERIFY(std::abs(preview.rgb[3 * static_cast<std::size_t>(i)] - (i == channels - 1 ? 191 : 128)) <= 1);
        }
    }

    void thePublishedDecodersHaveThePublishedShapes() {
        if (!std::filesystem::exists(listings))
            QSKIP("There are no listings of published models in ../shared.");
        for (const auto& [name, channels] : {std::pair{"flux1-vae", 16}, {"flux2-vae", 32}}) {
            Component vae = open_checkpoint(write_model(folder / "vae.safetensors", listing(name))).vae;
            std::erase_if(vae.tensors, [](const auto& t) {
                return t.first.starts_with("encoder.") || t.first.starts_with("quant_conv.");
            });
            nn::StoredSource source(vae, name);
            vae::published_decoder(source, channels);
            source.require_all_used();
        }
        QCOMPARE(
            vae::open_tiny_decoder(write_model(folder / "t.safetensors", listing("taef2-decoder")))->latent_channels(),
            32);
    }
};

QTEST_GUILESS_MAIN(DecodersTest)
#include "decoders_test.moc"
