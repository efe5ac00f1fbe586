tintype_test(loader tintype_app)
tintype_use_qt(loader_test)

tintype_test(work_commands tintype_app)
tintype_use_qt(work_commands_test)
add_dependencies(work_commands_test tintype)
