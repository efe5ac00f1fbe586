find_package(OpenImageIO REQUIRED)
find_package(CLI11 REQUIRED)
find_package(ZLIB REQUIRED)

# Qt's headers take longer to compile than all the code that uses them, so every Qt target shares one compiled copy.
# Its flags must match theirs: -fPIC also for programs, and -O1, since no hot loop is on this side of the pipe.
file(CONFIGURE OUTPUT precompiled.cpp CONTENT "")
add_library(tintype_qt STATIC ${CMAKE_CURRENT_BINARY_DIR}/precompiled.cpp)
target_link_libraries(tintype_qt PUBLIC Qt6::Network Qt6::Sql Qt6::Widgets)
target_compile_options(tintype_qt PUBLIC -fPIC $<$<CONFIG:Release>:-O1>)
target_precompile_headers(tintype_qt PRIVATE support/precompiled.h)

function(tintype_use_qt target)
    target_link_libraries(${target} PRIVATE tintype_qt)
    target_precompile_headers(${target} REUSE_FROM tintype_qt)
    set_target_properties(${target} PROPERTIES AUTOMOC ON)
endfunction()

# Each file would still spend seconds instantiating Qt's templates, so the files of one call are compiled as one.
function(tintype_sources target first)
    target_sources(${target} PRIVATE ${first} ${ARGN})
    cmake_path(GET first STEM group)
    set_source_files_properties(${first} ${ARGN} TARGET_DIRECTORY ${target} PROPERTIES UNITY_GROUP ${group})
    set_target_properties(${target} PROPERTIES UNITY_BUILD ON UNITY_BUILD_MODE GROUP)
endfunction()

# For a file that uses no Qt, and holds much inline library code that is not worth optimising.
function(tintype_without_qt target file)
    set_source_files_properties(${file} TARGET_DIRECTORY ${target}
        PROPERTIES COMPILE_OPTIONS -O0 SKIP_PRECOMPILE_HEADERS ON SKIP_UNITY_BUILD_INCLUSION ON)
endfunction()

add_library(tintype_app STATIC)
tintype_use_qt(tintype_app)
target_link_libraries(tintype_app
    PUBLIC tintype_adapters tintype_canvas tintype_messages tintype_platform tintype_sampling tintype_text tintype_weights)
tintype_sources(tintype_app session.cpp)
foreach(folder about batch devices downloads gallery jobs library pictures preferences prompts studio support worker)
    add_subdirectory(${folder})
endforeach()

add_subdirectory(desktop)

add_library(tintype_cli STATIC)
tintype_use_qt(tintype_cli)
target_link_libraries(tintype_cli PRIVATE tintype_app CLI11::CLI11)
add_subdirectory(cli)

add_executable(tintype main.cpp)
tintype_use_qt(tintype)
target_link_libraries(tintype PRIVATE tintype_app tintype_cli tintype_desktop tintype_ui)
add_dependencies(tintype tintype-worker)
