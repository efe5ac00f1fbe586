#include "render/weights/model_files.h"

#include "backends/platform/error.h"
#include "backends/platform/utf8_path.h"
#include "render/weights/json_file.h"
#include "render/weights/quantisation.h"
#include "render/weights/shards.h"

#include <algorithm>
#include <format>

namespace tintype {
namespace {

namespace fs = std::filesystem;

constexpr std::string_view network_folders[] = {"unet", "transformer", "vae", "text_encoder", "text_encoder_2"};
// Names only find a folder's weights among its other files; their content then chooses the reader.
constexpr std::string_view weights_stems[] = {"diffusion_pytorch_model.", "model.", "pytorch_model."};
constexpr std::string_view weights_extensions[] = {".safetensors", ".bin", ".gguf"};

// As diffusers would choose: safetensors before the others, and the plain variant before those such as ".fp16".
std::vector<Shards> list_variants(const fs::path& folder) {
    const auto extension_of = [](const Shards& shards) {
        return std::ranges::find_if(weights_extensions,
                                    [&](std::string_view end) { return shards.name.ends_with(end); });
    };
    std::vector<Shards> variants = list_shards(folder);
    std::erase_if(variants, [&](const Shards& shards) {
        return extension_of(shards) == std::end(weights_extensions) ||
               std::ranges::none_of(weights_stems,
                                    [&](std::string_view stem) { return shards.name.starts_with(stem); });
    });
    std::ranges::sort(variants, {},
                      [&](const Shards& v) { return std::tuple(extension_of(v), v.name.size(), v.name); });
    return variants;
}

// People often fetch one variant of a cloned repository and leave the others as Git LFS pointers.
ModelFiles read_network(const fs::path& folder) {
    std::exception_ptr first_error;
    for (const Shards& variant : list_variants(folder)) {
        try {
            return read_shards(variant);
        } catch (const Error&) {
            first_error = first_error ? first_error : std::current_exception();
        }
    }
    if (first_error)
        std::rethrow_exception(first_error);
    return {};
}

ModelFiles read_folder(const fs::path& folder) {
    std::error_code ignored;
    ModelFiles model;
    for (const std::string_view subfolder : network_folders) {
        if (!fs::is_directory(folder / subfolder, ignored))
            continue;
        ModelFiles network = read_network(folder / subfolder);
        for (auto& [name, tensor] : network.tensors)
            model.tensors.emplace(std::format("{}.{}", subfolder, name), std::move(tensor));
        model.metadata.merge(network.metadata);
    }
    if (model.tensors.empty() && fs::exists(folder / "config.json", ignored))
        model = read_network(folder);
    if (model.tensors.empty())
        throw bad_input(std::format("{} is a folder, but not a diffusers model: it has no weights under unet, "
                                    "transformer, vae or text_encoder.",
                                    to_utf8(folder)),
                        "Choose a model's file, or the folder that holds model_index.json and the weights.");
    model.path = folder;
    model.is_folder = true;
    return model;
}

ModelFiles read_model(const fs::path& path) {
    std::error_code ignored;
    if (path.filename() == "model_index.json" && fs::exists(path, ignored))
        return read_folder(path.has_parent_path() ? path.parent_path() : ".");
    if (fs::is_directory(path, ignored))
        return read_folder(path.has_filename() ? path : path.parent_path());
    return read_shards(shards_of(path));
}

} // namespace

ModelFiles open_model_files(const fs::path& path) {
    ModelFiles files = read_model(path);
    fold_scales(files.tensors);
    return files;
}

nlohmann::json index_of(const ModelFiles& files) {
    return files.is_folder ? read_config(files.path / "model_index.json") : nlohmann::json::object();
}

} // namespace tintype
