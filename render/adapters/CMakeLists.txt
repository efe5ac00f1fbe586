add_library(tintype_adapters STATIC embedding.cpp factor.cpp layer_names.cpp lora.cpp lora_change.cpp peft_config.cpp
    refusals.cpp stacked_layers.cpp)
target_link_libraries(tintype_adapters PUBLIC tintype_weights)
