find_package(nlohmann_json REQUIRED)

tintype_test(clip_tokenizer tintype_text nlohmann_json::nlohmann_json)
tintype_test(language_tokenizers tintype_text nlohmann_json::nlohmann_json)
tintype_test(prompt_syntax tintype_text)
tintype_test(prompt_tokens tintype_text nlohmann_json::nlohmann_json)

find_package(Qt6 REQUIRED COMPONENTS Gui)
tintype_test(prompt_pictures tintype_pipeline Qt6::Gui)
add_dependencies(prompt_pictures_test tintype_backends)
