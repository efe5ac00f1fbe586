#pragma once

#include "render/weights/checkpoint.h"

namespace tintype {

/// A model's tensors as they are stored.
struct ModelFiles {
    std::filesystem::path path; ///< The file, the first shard, or the folder without a trailing separator.
    bool is_folder = false;
    /// A diffusers folder reads as one file, with each subfolder's name as a prefix: "unet.conv_in.weight".
    TensorMap tensors;
    std::map<std::string, std::string, std::less<>> metadata; ///< The header's, as text.
};

/// Takes a safetensors, GGUF or PyTorch file; any shard, or the shards' index.json; a diffusers folder or its
/// model_index.json; or the folder of a single network. No tensor is read.
ModelFiles open_model_files(const std::filesystem::path& path);

/// A folder's model_index.json, or an empty object.
nlohmann::json index_of(const ModelFiles& files);

/// Finds the networks in the files, and gives them their canonical names and their configs.
Checkpoint assemble_checkpoint(const ModelFiles& files);
/// The same for one kind of network. The VAE is empty if there is none.
Component find_vae(const ModelFiles& files);
Component find_controlnet(const ModelFiles& files);
std::vector<Component> find_text_encoders(const ModelFiles& files);

} // namespace tintype
