# What the families' files look like. The app needs that without the engine, so it joins the library that reads them.
target_sources(tintype_weights PRIVATE layouts.cpp flux1/layout.cpp flux2/layout.cpp sd/layout.cpp zimage/layout.cpp)

add_library(tintype_models STATIC
    guidance.cpp model.cpp shortcuts.cpp
    clip/text_encoder.cpp clip/weighted_text.cpp
    flow/flow_model.cpp flow/joint_transformer.cpp flow/modulation.cpp flow/positions.cpp
    flow/qwen_reader.cpp flow/runner.cpp flow/sources.cpp
    flux1/model.cpp flux1/reader.cpp flux1/transformer.cpp
    flux2/model.cpp flux2/transformer.cpp
    zimage/model.cpp zimage/transformer.cpp
    language/passes.cpp language/token_table.cpp qwen/text_encoder.cpp t5/text_encoder.cpp
    sd/controlnet.cpp sd/prompt_batch.cpp sd/prompted_unet.cpp sd/published.cpp sd/text_reader.cpp sd/time_inputs.cpp
    sd/stable_diffusion.cpp sd/transformer.cpp sd/trunk.cpp sd/unet.cpp sd/unet_config.cpp sd/unet_runner.cpp
    sd/unet_step.cpp
    upscale/compact.cpp upscale/rrdb.cpp upscale/runner.cpp upscale/upscaler.cpp
    vae/decoder_runner.cpp vae/encoder.cpp vae/kl_decoder.cpp vae/kl_encoder.cpp vae/kl_parts.cpp vae/open_vae.cpp
    vae/tiny_block.cpp vae/tiny_decoder.cpp vae/tiny_encoder.cpp)
target_link_libraries(tintype_models PUBLIC tintype_adapters tintype_canvas tintype_nn tintype_plan tintype_sampling tintype_settings tintype_text)
target_link_libraries(tintype_models PRIVATE nlohmann_json::nlohmann_json)
