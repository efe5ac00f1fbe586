# As in render/, a folder is compiled as one.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_subdirectory(platform)
add_subdirectory(api)
add_subdirectory(gpu)

# A backend is a module that exports one function and that nothing links against.
function(tintype_backend name)
    add_library(tintype_${name} MODULE ${ARGN})
    target_link_libraries(tintype_${name} PRIVATE tintype_api)
    set_target_properties(tintype_${name} PROPERTIES
        PREFIX "" OUTPUT_NAME ${name} LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/${TINTYPE_PLUGIN_DIR})
    add_dependencies(tintype_backends tintype_${name})
    install(TARGETS tintype_${name} DESTINATION ${TINTYPE_PLUGIN_DIR})
endfunction()

add_custom_target(tintype_backends)
foreach(backend IN LISTS TINTYPE_BACKENDS)
    add_subdirectory(${backend})
endforeach()
