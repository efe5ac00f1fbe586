tintype_test(about tintype_ui)
tintype_use_qt(about_test)
add_dependencies(about_test tintype-worker)
