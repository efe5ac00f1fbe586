#include "render/sampling/picture_noise.h"
#include "render/sampling/sampler.h"
#include "render/sampling/schedule.h"
#include "tests/render/sampling/comparison.h"

#include <set>

using namespace tintype;
using nlohmann::json;
using test::relative_rms;

namespace {

constexpr LatentShape shape{2, 3, 3};

json reference(const char* table) {
    return test::reference_table("samplers.json", table);
}

// The same formula as in tests/reference/samplers.py.
Latent guess(std::span<const float> x, double sigma, std::size_t /*step*/) {
    Latent denoised;
    for (const float value : x) {
        const double input = value / std::hypot(sigma, 1);
        denoised.push_back(static_cast<float>(value - sigma * (0.8 * input + 0.3 * std::sin(2 * input + sigma))));
    }
    return denoised;
}

} // namespace

class SamplersTest : public QObject {
    Q_OBJECT

    const NoiseLevels levels_{json::object()};

private slots:
    void schedulesAreComfyUis() {
        std::set<std::string> checked;
        for (const json& row : reference("schedules")) {
            const std::string name = row["schedule"];
            const std::vector<double> expected = row["sigmas"];
            const auto sigmas = find_schedule(name).sigmas(levels_, row["steps"]);
            const auto close = [](double a, double b) { return std::abs(a - b) <= 2e-5 * b; };
            QVERIFY2(std::ranges::equal(sigmas, expected, close), (row.dump() + json(sigmas).dump()).c_str());
            checked.insert(name);
        }
        QCOMPARE(checked.size(), schedules().size());
    }

    void samplersAreThoseOfKDiffusionAndComfyUi() {
        std::set<std::string> checked;
        for (const json& row : reference("trajectories")) {
            const std::string name = row["sampler"];
            const std::vector<double> sigmas = row["sigmas"];
            PictureNoise noise(find_noise("torch-cpu"), {row["seed"]}, shape, sigmas);
            SamplerState state{.x = noise.start(levels_)};
            std::size_t calls = 0;
            double worst = 0;
            const Denoise compare = [&](std::span<const float> x, double sigma, std::size_t step) {
                const json& call = row["calls"].at(calls++);
                worst =
                    std::max({relative_rms(x, call["x"]), std::abs(sigma / call["sigma"].get<double>() - 1), worst});
                return guess(x, sigma, step);
            };
            while (state.step + 1 < sigmas.size())
                find_sampler(name).advance(state, sigmas, compare, noise);
            worst = std::max(relative_rms(state.x, row["result"]), worst);
            QVERIFY2(worst < 2e-4, std::format("{} in {} steps: {}", name, state.step, worst).c_str());
            QCOMPARE(calls, row["calls"].size());
            checked.insert(name);
        }
        QCOMPARE(checked.size(), samplers().size());
    }

    void noiseIsEachApps() {
        std::set<std::string> checked;
        for (const json& row : reference("noises")) {
            const std::string name = row["noise"];
            PictureNoise noise(find_noise(name), {row["seed"], row["offset"], row["variation"], row["strength"]}, shape,
                               std::array{levels_.max_sigma(), 0.0});
            // For InvokeAI, torch rounds to f16 at each stage of the formula.
            QCOMPARE_LT(relative_rms(noise.start(levels_), row["start"]), name == "invokeai" ? 2e-3 : 1e-5);
            for (const std::size_t step : {1, 0, 1})
                QCOMPARE_LT(relative_rms(noise.of_step(step), row["steps"][step]), 1e-5);
            checked.insert(name);
        }
        QCOMPARE(checked.size(), noises().size());
    }

    void comfyUiScalesAsA1111DoesBelowTheTop() {
        const auto start = [&](const char* name) {
            return PictureNoise(find_noise(name), {3}, shape, std::array{5.0, 0.0}).start(levels_);
        };
        QCOMPARE(start("comfyui"), start("torch-cpu"));
    }

    void aVariationOfParallelNoiseStaysFinite() {
        const auto start = [&](const Seeds& seeds, const LatentShape& size) {
            return PictureNoise(find_noise("philox"), seeds, size, std::array{1.0, 0.0}).start(levels_);
        };
        QCOMPARE_LT(relative_rms(start({3, 0, 3, 0.4}, shape), start({3}, shape)), 1e-6);
        const LatentShape row{4, 1, 5};
        QCOMPARE_LT(relative_rms(start({3, 0, 4, 0.25}, row), mix(0.75, start({3}, row), 0.25, start({4}, row))), 1e-6);
    }

    void treesAreTorchsdes() {
        for (const json& row : reference("trees")) {
            const std::vector<double> sigmas = row["sigmas"];
            PictureNoise noise(find_noise(row["noise"].get<std::string>()), {row["seed"], 31337}, shape, sigmas);
            for (std::size_t step = 0; step < row["moves"].size(); ++step)
                QCOMPARE_LT(relative_rms(noise.between(sigmas[step], sigmas[step + 1]), row["moves"][step]), 2e-4);
        }
    }

    void aFullSizeTreeIsTorchsdes() {
        const Latent moves = BrownianTree(Generator::torch_cpu, 42, std::size_t{4} * 64 * 64, 0.029167, 14.614641)
                                 .between(14.614641, 4.796535);
        QCOMPARE_LT(relative_rms(std::span(moves).first(4), {-1.008190F, -0.315796F, 0.588901F, 1.165591F}), 2e-4);
    }

    void someSamplersDropTheLowestSigmaAsTheirAppsDo() {
        const Schedule& karras = find_schedule("karras");
        const std::vector whole = karras.sigmas(levels_, 4);
        std::vector dropped = karras.sigmas(levels_, 5);
        dropped.erase(dropped.begin() + 4);
        const auto sigmas = [&](const char* sampler, const char* noise) {
            return find_sampler(sampler).sigmas(karras, levels_, 4, find_noise(noise));
        };
        for (const char* sampler : {"dpm_2", "dpm_2_ancestral", "uni_pc"}) {
            QCOMPARE(sigmas(sampler, "torch-cpu"), dropped);
            QCOMPARE(sigmas(sampler, "comfyui"), dropped);
            QCOMPARE(sigmas(sampler, "invokeai"), whole);
        }
        QCOMPARE(sigmas("dpmpp_3m_sde", "philox"), dropped);
        QCOMPARE(sigmas("dpmpp_3m_sde", "comfyui"), whole);
        QCOMPARE(sigmas("dpmpp_2m", "philox"), whole);
    }

    // The second model has so few timesteps that some schedules would repeat them.
    void everySamplerEndsAtAConstantGuessOnEverySchedule() {
        const std::pair<json, std::vector<int>> models[] = {{json::object(), {1, 2, 3, 1000}},
                                                            {{{"trained_betas", {0.01, 0.1, 0.6}}}, {1, 2, 9}},
                                                            {{{"rescale_betas_zero_snr", true}}, {1, 2, 9}}};
        for (const auto& [config, counts] : models)
            for (const Sampler& sampler : samplers())
                for (const Schedule& schedule : schedules())
                    for (const int steps : counts)
                        checkConstantGuess(NoiseLevels(config), sampler, schedule, steps);
    }

    void anInterruptedStateResumesExactlyWithNewNoise() {
        for (const Sampler& sampler : samplers()) {
            for (const NoiseRules& rules : noises()) {
                const auto sigmas = sampler.sigmas(find_schedule("karras"), levels_, 7, rules);
                const Seeds seeds{3, 0, 8, 0.2};
                PictureNoise noise(rules, seeds, shape, sigmas);
                SamplerState unbroken{.x = noise.start(levels_)}, broken = unbroken;
                while (unbroken.step < 7) {
                    PictureNoise anew(rules, seeds, shape, sigmas);
                    // The step's last call fails.
                    const Denoise cancelled = [&, left = sampler.queries(sigmas).size() > 7 && broken.step < 6](
                                                  auto x, double sigma, std::size_t step) mutable {
                        return std::exchange(left, false) ? guess(x, sigma, step) : throw failure("cancelled");
                    };
                    QVERIFY_THROWS_EXCEPTION(Error, sampler.advance(broken, sigmas, cancelled, anew));
                    sampler.advance(broken, sigmas, guess, anew);
                    sampler.advance(unbroken, sigmas, guess, noise);
                    QVERIFY(broken == unbroken);
                }
            }
        }
    }

    // For pictures of independent values with a known mean and deviation, the best guess has a closed form. A sampler
    // that follows it must end with that mean and deviation, whatever fresh noise it adds on the way.
    void everySamplerFollowsAFlow() {
        constexpr double mean = 2, deviation = 0.5;
        const Denoise best = [](std::span<const float> x, double sigma, std::size_t /*step*/) {
            const double signal = 1 - sigma, spread = deviation * deviation;
            const double trust = signal * spread / (signal * signal * spread + sigma * sigma);
            Latent denoised;
            for (const float value : x)
                denoised.push_back(static_cast<float>(mean + trust * (value - signal * mean)));
            return denoised;
        };
        const NoiseLevels levels = NoiseLevels::flow(1);
        const NoiseRules& rules = find_noise("comfyui");
        for (const Sampler& sampler : samplers()) {
            const std::vector sigmas = sampler.sigmas(find_schedule("simple"), levels, 100, rules);
            PictureNoise noise(rules, {1}, {1, 40, 40}, sigmas, true);
            SamplerState state{.x = noise.start(levels)};
            while (state.step + 1 < sigmas.size())
                sampler.advance(state, sigmas, best, noise);
            double sum = 0, squares = 0;
            for (const double value : state.x) {
                sum += value - mean;
                squares += (value - mean) * (value - mean);
            }
            const double off = sum / 1600, spread = std::sqrt(squares / 1600);
            const std::string what = std::format("{}: {} {}", sampler.name, off, spread);
            QVERIFY2(std::abs(off) < 0.05, what.c_str());
            // LCM is made for models that guess a whole picture, and the best guess is only a mean.
            QVERIFY2(sampler.name == "lcm" || std::abs(spread - deviation) < 0.05, what.c_str());
        }
    }

private:
    static void checkConstantGuess(const NoiseLevels& levels, const Sampler& sampler, const Schedule& schedule,
                                   int steps) {
        const std::string what = std::format("{} {} {}", sampler.name, schedule.name, steps);
        const NoiseRules& rules = find_noise("comfyui"); // Under other rules, LMS extrapolates to its end.
        const auto sigmas = sampler.sigmas(schedule, levels, steps, rules);
        QVERIFY2(sigmas.size() > 1 && std::ranges::adjacent_find(sigmas, std::less_equal{}) == sigmas.end(),
                 what.c_str());
        PictureNoise noise(rules, {1}, {1, 1, 1}, sigmas);
        SamplerState state{.x = noise.start(levels)};
        std::vector<double> asked;
        const Denoise constant = [&](std::span<const float> x, double sigma, std::size_t step) {
            asked.push_back(sigma);
            return Latent{std::isfinite(x[0]) && step == state.step ? 0.5F : NAN};
        };
        while (state.step + 1 < sigmas.size())
            sampler.advance(state, sigmas, constant, noise);
        QVERIFY2(asked == sampler.queries(sigmas), what.c_str());
        QVERIFY2(state.x == Latent{0.5F}, what.c_str());
    }
};

QTEST_APPLESS_MAIN(SamplersTest)
#include "samplers_test.moc"
