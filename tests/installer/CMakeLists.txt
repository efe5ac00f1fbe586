tintype_test(setup)
tintype_use_qt(setup_test)
add_dependencies(setup_test tintype-setup)
