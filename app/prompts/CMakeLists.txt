tintype_sources(tintype_app edited_prompt.cpp completion.cpp language_model.cpp prompt_names.cpp
    token_count.cpp weight_edit.cpp)
