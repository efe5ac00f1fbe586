#include "render/weights/checkpoint.h"

#include "backends/platform/install.h"
#include "render/weights/anchors.h"
#include "render/weights/json_file.h"
#include "render/weights/model_files.h"
#include "render/weights/names.h"

namespace tintype {
namespace {

using nlohmann::json;

std::shared_ptr<const json> config(const ModelFiles& files, const std::filesystem::path& file) {
    return std::make_shared<const json>(files.is_folder ? read_config(files.path / file) : json::object());
}

Component component(const ModelFiles& files, std::string_view kind, const std::filesystem::path& subfolder,
                    TensorMap (*canonical)(const TensorMap&, std::string_view prefix)) {
    const auto network = find_network(files.tensors, kind);
    return {network ? canonical(files.tensors, network->prefix) : TensorMap{},
            config(files, subfolder / "config.json")};
}

// A single file has no configs, so trainers flag these with tensors of no content.
std::shared_ptr<const json> marked_scheduler(const TensorMap& tensors) {
    json scheduler = json::object();
    if (tensors.contains("v_pred"))
        scheduler["prediction_type"] = "v_prediction";
    if (tensors.contains("ztsnr"))
        scheduler["rescale_betas_zero_snr"] = true;
    return std::make_shared<const json>(std::move(scheduler));
}

std::filesystem::path tokenizer(const ModelFiles& files) {
    std::error_code ignored;
    const bool own = std::filesystem::exists(files.path / "tokenizer" / "vocab.json", ignored);
    return (own ? files.path : install::starter_model()) / "tokenizer";
}

} // namespace

Checkpoint assemble_checkpoint(const ModelFiles& files) {
    return {
        .path = files.path,
        .text_encoder = component(files, "text-encoder", "text_encoder", canonical_clip),
        .denoiser = component(files, "denoiser", "unet", canonical_unet),
        .vae = component(files, "vae", "vae", canonical_vae),
        .scheduler =
            files.is_folder ? config(files, "scheduler/scheduler_config.json") : marked_scheduler(files.tensors),
        .tokenizer = tokenizer(files),
    };
}

Checkpoint open_checkpoint(const std::filesystem::path& path) {
    return assemble_checkpoint(open_model_files(path));
}

} // namespace tintype
