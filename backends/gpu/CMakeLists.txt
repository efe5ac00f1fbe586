# The host code that CUDA and HIP share. Each of them compiles kernels/ with its own shim.
add_library(tintype_gpu STATIC EXCLUDE_FROM_ALL context.cpp driver.cpp kernel_set.cpp lowering.cpp
    product_times.cpp tile_choice.cpp)
target_link_libraries(tintype_gpu PUBLIC tintype_api)
