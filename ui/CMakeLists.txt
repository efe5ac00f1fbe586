find_package(Qt6 6.4 REQUIRED COMPONENTS Widgets)

add_library(tintype_ui STATIC)
tintype_use_qt(tintype_ui)
target_link_libraries(tintype_ui PUBLIC tintype_app)
tintype_sources(tintype_ui main_window.cpp menus.cpp status_bar.cpp)
foreach(folder about batch create devices downloads gallery models prompts queue settings theme widgets)
    add_subdirectory(${folder})
endforeach()

file(GLOB icons CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/assets/icons/*.svg)
qt_add_resources(tintype_ui icons BASE ${PROJECT_SOURCE_DIR}/assets PREFIX / FILES ${icons})
file(GLOB sheets CONFIGURE_DEPENDS theme/*.qss)
qt_add_resources(tintype_ui theme BASE ${CMAKE_CURRENT_SOURCE_DIR} PREFIX / FILES ${sheets})
