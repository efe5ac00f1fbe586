tintype_test(window tintype_ui)
tintype_use_qt(window_test)
add_dependencies(window_test tintype-worker)

tintype_test(studio_window tintype_ui)
tintype_use_qt(studio_window_test)
add_dependencies(studio_window_test tintype-worker)

tintype_test(parts_window tintype_ui)
tintype_use_qt(parts_window_test)
add_dependencies(parts_window_test tintype-worker)

tintype_test(devices_page tintype_ui)
tintype_use_qt(devices_page_test)
add_dependencies(devices_page_test tintype tintype_doubles)

foreach(folder about batch downloads gallery models prompts queue work)
    add_subdirectory(${folder})
endforeach()
