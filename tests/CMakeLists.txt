find_package(Qt6 6.4 REQUIRED COMPONENTS Test)
find_package(rapidcheck REQUIRED)

# Cached, so that they outlast a regeneration by a plain build.
set(TINTYPE_LAVAPIPE "$ENV{TINTYPE_LAVAPIPE}" CACHE PATH "An environment with lavapipe and the validation layers")
set(TINTYPE_HIP_RUNTIME "$ENV{TINTYPE_HIP_RUNTIME}" CACHE PATH "An environment with AMD's HIP runtime")

add_library(tintype_test_support STATIC checkout.cpp)
target_link_libraries(tintype_test_support INTERFACE Qt6::Test rapidcheck tintype_platform)
target_compile_definitions(tintype_test_support PRIVATE TINTYPE_CHECKOUT="${PROJECT_SOURCE_DIR}")

# tintype_test(NAME LIBRARIES...) builds NAME_test.cpp into bin/, from where it finds the worker as the app does.
function(tintype_test name)
    add_executable(${name}_test ${name}_test.cpp)
    target_link_libraries(${name}_test PRIVATE tintype_test_support ${ARGN})
    target_compile_options(${name}_test PRIVATE $<$<CONFIG:Release>:-O1>)
    # Qt would put this checkout's path into the flags, and ccache could then not serve other checkouts.
    set_target_properties(${name}_test PROPERTIES AUTOMOC ON QT_SKIP_DEFAULT_TESTCASE_DIRS ON)
    add_test(NAME ${name} COMMAND ${name}_test)
    set_tests_properties(${name} PROPERTIES ENVIRONMENT "QT_QPA_PLATFORM=offscreen;RC_PARAMS=seed=1")
endfunction()

# Stands in for a test that this build cannot run, so that CTest lists it as skipped.
function(tintype_skipped_test name reason)
    add_test(NAME ${name} COMMAND ${CMAKE_COMMAND} -E echo "SKIP: ${reason}")
    set_tests_properties(${name} PROPERTIES SKIP_REGULAR_EXPRESSION SKIP)
endfunction()

# Gives a test the software Vulkan driver that ./run test installs, and fails it on any word from the validation layers.
function(tintype_test_with_lavapipe name)
    set(prefix ${TINTYPE_LAVAPIPE})
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT XDG_CACHE_HOME=${PROJECT_BINARY_DIR}/test-cache)
    if(prefix)
        file(GLOB driver ${prefix}/share/vulkan/icd.d/lvp_icd*.json)
        # Without a runtime folder Mesa makes one, and crashes if another test does so at the same moment.
        set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT XDG_RUNTIME_DIR=${PROJECT_BINARY_DIR}
            VK_ADD_DRIVER_FILES=${driver} VK_ADD_LAYER_PATH=${prefix}/share/vulkan/explicit_layer.d
            MESA_SHADER_CACHE_DIR=${prefix}-cache LD_LIBRARY_PATH=${prefix}/lib
            VK_INSTANCE_LAYERS=VK_LAYER_KHRONOS_validation
            VK_LAYER_VALIDATE_SYNC=1 VK_LAYER_SYNCVAL_SHADER_ACCESSES_HEURISTIC=1
            QTEST_FUNCTION_TIMEOUT=1200000)
        set_tests_properties(${name} PROPERTIES FAIL_REGULAR_EXPRESSION "Validation (Error|Warning);SKIP[^\n]*\\(vulkan")
    endif()
endfunction()

add_subdirectory(doubles)
add_subdirectory(backends)
add_subdirectory(render/weights)
add_subdirectory(render/text)
add_subdirectory(render/adapters)
add_subdirectory(render/sampling)
add_subdirectory(render/engine)
add_subdirectory(render/models)
add_subdirectory(render/devices)
add_subdirectory(render/doctor)
add_subdirectory(app)
add_subdirectory(ui)
add_subdirectory(installer)
add_subdirectory(bench)
