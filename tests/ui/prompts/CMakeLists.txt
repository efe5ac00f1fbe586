tintype_test(weight_edit tintype_app)
tintype_use_qt(weight_edit_test)

tintype_test(language_prompts tintype_app)
tintype_use_qt(language_prompts_test)

tintype_test(prompt_box tintype_ui)
tintype_use_qt(prompt_box_test)

# Run by hand.
add_executable(prompt_box_bench ../../bench/prompt_box_bench.cpp)
tintype_use_qt(prompt_box_bench)
target_link_libraries(prompt_box_bench PRIVATE tintype_ui)
