tintype_test(app tintype_app)
tintype_use_qt(app_test)
add_dependencies(app_test tintype-worker)

tintype_test(command_line)
tintype_use_qt(command_line_test)
add_dependencies(command_line_test tintype)

tintype_test(pictures tintype_app)
tintype_use_qt(pictures_test)

tintype_test(sampling_names tintype_app)
tintype_use_qt(sampling_names_test)

foreach(name device_commands failover)
    tintype_test(${name} tintype_app)
    tintype_use_qt(${name}_test)
    add_dependencies(${name}_test tintype tintype_doubles)
endforeach()

foreach(folder batch dialects downloads gallery jobs library parts studio work)
    add_subdirectory(${folder})
endforeach()
