#pragma once

#include "backends/api/dtype.h"
#include "tests/render/weights/fake_model.h"

#include <cmath>

// Model files whose values come from their tensors' names, as tests/reference/seeded.py makes them and explains.

namespace tintype::test {

/// By a part of a name: the factor and the offset for the values of the tensors that have it.
using Changes = std::map<std::string, std::pair<double, double>>;

/// The mean and the deviation of a tensor's values.
inline std::pair<double, double> moments(const Row& row) {
    const std::string_view name = row.name, module = name.substr(0, name.rfind('.'));
    if (row.shape.size() < 2)
        return {name.ends_with(".weight") || name.ends_with(".scale") ? 1 : 0, 0.1};
    if (name.ends_with("_embedding") || name.ends_with("_embedding.weight"))
        return {0, 0.7};
    const auto is_one_of = [&](std::initializer_list<std::string_view> endings) {
        return std::ranges::any_of(endings, [&](std::string_view ending) { return module.ends_with(ending); });
    };
    const double gain = is_one_of({"to_q", "to_k", "q_proj", "k_proj", ".q", ".k"})                 ? 1.3
                        : is_one_of({"out_layers.3", "conv2", "ff.net.2", "mlp.fc2", "mlp.c_proj"}) ? 0.6
                                                                                                    : 1;
    return {0, gain / std::sqrt(static_cast<double>(elements(row.shape)) / static_cast<double>(row.shape.front()))};
}

/// Before they are rounded to f16.
inline std::vector<float> seeded_values(const Row& row, const Changes& changes = {}) {
    auto [mean, deviation] = moments(row);
    for (const auto& [part, change] : changes) {
        if (row.name.find(part) != std::string::npos) {
            mean = mean * change.first + change.second;
            deviation *= change.first;
        }
    }
    std::uint32_t counter = 0x811C9DC5;
    for (const char letter : row.name)
        counter = (counter ^ static_cast<unsigned char>(letter)) * 0x01000193;
    const auto spread = static_cast<float>(deviation * std::sqrt(12.0)), middle = static_cast<float>(mean);
    std::vector<float> values(static_cast<std::size_t>(elements(row.shape)));
    for (float& value : values) {
        std::uint32_t x = (counter ^ counter >> 16) * 0x85EBCA6B;
        x = (x ^ x >> 13) * 0xC2B2AE35;
        value = (static_cast<float>(x >> 16) / 65536 - 0.5F) * spread + middle;
        counter += 0x9E3779B9;
    }
    return values;
}

/// As safetensors, in f16 whatever the rows say.
inline std::filesystem::path write_seeded(const std::filesystem::path& path, Rows rows, const Changes& changes = {}) {
    std::vector<std::byte> data;
    for (Row& row : rows) {
        row.dtype = "F16";
        const std::vector<float> values = seeded_values(row, changes);
        const std::size_t start = data.size();
        data.resize(start + 2 * values.size());
        encode(DType::f16, values, data.data() + start);
    }
    std::fstream file(write_model(path, rows), std::ios::binary | std::ios::in | std::ios::out);
    file.seekp(-std::ssize(data), std::ios::end).write(reinterpret_cast<const char*>(data.data()), std::ssize(data));
    return path;
}

/// The small models that a file under tests/reference describes.
class SmallModels {
public:
    explicit SmallModels(const std::filesystem::path& list = source_dir / "tests/reference/families/models.json")
        : folder_(list.parent_path()), all_(nlohmann::json::parse(read_file(list))) {}

    /// What diffusers drew.
    std::filesystem::path picture(const std::string& name) const { return folder_ / (name + ".png"); }

    /// Each has a name, and settings in the words of the worker's options, with paths relative to its folder.
    const nlohmann::json& cases() const { return all_.at("cases"); }
    const nlohmann::json& named(std::string_view name) const {
        return cases().at(static_cast<std::size_t>(
            std::ranges::find(cases(), name, [](const nlohmann::json& c) { return c.at("name").get<std::string>(); }) -
            cases().begin()));
    }

    /// The tensors of one of a case's files.
    Rows rows(const nlohmann::json& place) const {
        const nlohmann::json& module = all_.at("modules").at(place.get<std::size_t>());
        if (module.is_array())
            return {{"", module}};
        Rows tensors;
        for (const auto& [name, child] : module.items())
            for (Row& row : rows(child))
                tensors.push_back({row.name.empty() ? name : name + "." + row.name, std::move(row.shape)});
        return tensors;
    }

    /// Writes a case's files into a folder, and gives the path of its model.
    std::filesystem::path write(std::string_view name, const std::filesystem::path& folder) const {
        const nlohmann::json& model = named(name);
        for (const auto& [file, content] : model.at("files").items()) {
            if (content.is_number())
                write_seeded(folder / file, rows(content), model.at("changes"));
            else
                write_file(folder / file, content.dump());
        }
        return folder / model.at("settings").value("model", "");
    }

private:
    std::filesystem::path folder_;
    nlohmann::json all_;
};

} // namespace tintype::test
