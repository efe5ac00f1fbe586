find_program(TINTYPE_GLSLC glslc HINTS $ENV{VULKAN_SDK}/bin REQUIRED)
find_path(TINTYPE_VULKAN_HEADERS vulkan/vulkan_core.h HINTS $ENV{VULKAN_SDK}/include REQUIRED)

# tintype_shader(NAME SOURCE VULKAN_VERSION [FLAGS...]) makes NAME.inc, the numbers that shaders.cpp includes.
function(tintype_shader name source version)
    set(output ${CMAKE_CURRENT_BINARY_DIR}/${name}.inc)
    add_custom_command(OUTPUT ${output}
        COMMAND ${TINTYPE_GLSLC} --target-env=vulkan${version} -Werror -mfmt=num ${ARGN} -MD -MF ${output}.d
            -o ${output} ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${source}.comp
        DEPENDS shaders/${source}.comp DEPFILE ${output}.d COMMENT "Compiling the shader ${name}")
    target_sources(tintype_vulkan PRIVATE ${output})
endfunction()

tintype_backend(vulkan
    adapter.cpp backend.cpp cache_name.cpp dispatch.cpp gpu.cpp instance.cpp lowering.cpp pipelines.cpp product.cpp
    queue.cpp recording.cpp shaders.cpp tiles.cpp tuning.cpp weights.cpp whole_groups.cpp winograd.cpp)
target_include_directories(tintype_vulkan PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_include_directories(tintype_vulkan SYSTEM PRIVATE ${TINTYPE_VULKAN_HEADERS})
target_compile_definitions(tintype_vulkan PRIVATE VK_NO_PROTOTYPES)
find_package(Threads REQUIRED)
target_link_libraries(tintype_vulkan PRIVATE Threads::Threads)

tintype_shader(product_matrix product_matrix 1.2)
tintype_shader(attention_matrix attention_matrix 1.2)
tintype_shader(matrix_layout matrix_layout 1.2)
tintype_shader(product_packed product_lanes 1.1 -DPACKED)
tintype_shader(product_f32 product_lanes 1.1)
foreach(name add_partial_sums attention_lanes channel_moments group_statistics group_norm group_whole row_norm
        rope pointwise filter_planes winograd_spread winograd_gather prepare_weight expand_part patch_part
        rescale_part)
    tintype_shader(${name} ${name} 1.1)
endforeach()
