find_package(PkgConfig REQUIRED)
pkg_check_modules(unicode REQUIRED IMPORTED_TARGET GLOBAL libutf8proc libpcre2-8)

add_library(tintype_text STATIC byte_pairs.cpp clip_tokenizer.cpp unicode.cpp vocabulary_files.cpp
    merging.cpp pieces.cpp qwen_tokenizer.cpp string_file.cpp t5_tokenizer.cpp
    drawn_text.cpp embedding_names.cpp emphasis.cpp emphasis_a1111.cpp emphasis_comfyui.cpp lora_tag.cpp prompt.cpp
    prompt_schedule.cpp prompt_tokens.cpp scanning.cpp)
target_link_libraries(tintype_text PUBLIC tintype_platform PRIVATE PkgConfig::unicode nlohmann_json::nlohmann_json)
