find_package(PkgConfig REQUIRED)
pkg_check_modules(zip REQUIRED IMPORTED_TARGET GLOBAL libzip>=1.10)

# From files to named tensors. It knows no network.
add_library(tintype_formats STATIC
    foreign_file.cpp json_file.cpp model_files.cpp quantisation.cpp shards.cpp stored_bytes.cpp
    formats/formats.cpp formats/gguf.cpp formats/pickle.cpp formats/safetensors.cpp formats/state_dict.cpp
    formats/torch_file.cpp formats/torch_tensor.cpp formats/zip_archive.cpp)
target_link_libraries(tintype_formats PUBLIC tintype_api nlohmann_json::nlohmann_json PRIVATE PkgConfig::zip)

add_library(tintype_weights STATIC
    adapters.cpp anchors.cpp checkpoint.cpp controlnets.cpp manifest.cpp model_info.cpp
    names.cpp naming.cpp defaults.cpp drawable.cpp evidence.cpp fittings.cpp lora_layers.cpp scheduler.cpp
    text_encoders.cpp upscalers.cpp vae_lineage.cpp)
target_link_libraries(tintype_weights PUBLIC tintype_formats PRIVATE tintype_sampling)
