tintype_test(window tintype_ui)
tintype_use_qt(window_test)
add_dependencies(window_test tintype-worker)
