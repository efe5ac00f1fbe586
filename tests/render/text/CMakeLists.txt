find_package(nlohmann_json REQUIRED)

tintype_test(clip_tokenizer tintype_text nlohmann_json::nlohmann_json)
