#include "render/weights/manifest.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"
#include "render/sampling/sampler.h"
#include "render/sampling/schedule.h"
#include "render/weights/json_file.h"

#include <cmath>
#include <format>

namespace tintype {
namespace {

constexpr int manifest_version = 1;
constexpr const char* correct_it = "Correct the file, or remove it: the model works without it.";

class Manifest {
public:
    explicit Manifest(const std::filesystem::path& file) try : file_(file), root_(read_config(file)) {
    } catch (const Error& error) {
        throw bad_input(error.what(), correct_it);
    }

    bool empty() const { return root_.empty(); }

    /// Leaves `value` alone if the key, such as "defaults/steps", is absent.
    template <typename T>
    void read(const std::string& key, T& value, std::string_view expected = "text") const {
        const nlohmann::json::json_pointer pointer("/" + key);
        try {
            if (root_.contains(pointer))
                root_.at(pointer).get_to(value);
        } catch (const nlohmann::json::exception&) {
            throw wrong(key, expected);
        }
    }

    /// A multiple of 0 allows fractions.
    double number(const std::string& key, double value, double least, double most, double multiple) const {
        const std::string expected = std::format("a {} from {} to {}",
                                                 multiple == 0   ? "number"
                                                 : multiple == 1 ? "whole number"
                                                                 : std::format("multiple of {}", multiple),
                                                 least, most);
        read(key, value, expected);
        if (value < least || value > most || (multiple != 0 && std::fmod(value, multiple) != 0))
            throw wrong(key, expected);
        return value;
    }

private:
    Error wrong(std::string_view key, std::string_view expected) const {
        return bad_input(std::format("In {}, {} must be {}.", to_utf8(file_), key, expected), correct_it);
    }

    std::filesystem::path file_;
    nlohmann::json root_;
};

} // namespace

void apply_manifest(const std::filesystem::path& file, ModelInfo& model) {
    const Manifest manifest(file);
    if (manifest.empty())
        return;
    double version = manifest_version;
    manifest.read("version", version, "a number");
    if (version > manifest_version)
        throw bad_input(std::format("{} has version {}, and this Tintype reads up to version {}.", to_utf8(file),
                                    version, manifest_version),
                        "Update Tintype, or remove the file: the model works without it.");
    manifest.read("name", model.name);
    manifest.read("note", model.note);
    manifest.read("examples", model.examples, "a list of prompts");
    ModelDefaults& defaults = model.defaults;
    defaults.side = static_cast<int>(manifest.number("defaults/side", defaults.side, model.size_multiple,
                                                     ModelDefaults::max_side, model.size_multiple));
    defaults.steps = static_cast<int>(manifest.number("defaults/steps", defaults.steps, 1, 1000, 1));
    defaults.cfg = manifest.number("defaults/cfg", defaults.cfg, 0, 100, 0);
    manifest.read("defaults/sampler", defaults.sampler);
    manifest.read("defaults/schedule", defaults.schedule);
    try {
        defaults.sampler = find_sampler(defaults.sampler).name;
        defaults.schedule = find_schedule(defaults.schedule).name;
    } catch (const Error& error) {
        throw bad_input(std::format("In {}: {}", to_utf8(file), error.what()), error.fix());
    }
}

} // namespace tintype
