if(TINTYPE_KERNELS)
    set(folder ${TINTYPE_KERNELS}/backends/cuda)
else()
    set(folder ${CMAKE_CURRENT_BINARY_DIR})
    include(kernels.cmake)
endif()
set(images ${folder}/kernels.fatbin ${folder}/kernels_bf16.fatbin ${folder}/kernels_eight_bit.fatbin
    ${folder}/kernels_hopper.fatbin)

tintype_backend(cuda backend.cpp driver_library.cpp kernel_image.cpp eight_bit/launcher.cpp hopper/launcher.cpp ${images})
target_link_libraries(tintype_cuda PRIVATE tintype_gpu)
file(STRINGS ${folder}/definitions.txt definitions)
set_property(SOURCE backend.cpp PROPERTY COMPILE_DEFINITIONS ${definitions})
set_source_files_properties(kernel_image.cpp PROPERTIES
    OBJECT_DEPENDS "${images}" COMPILE_DEFINITIONS TINTYPE_IMAGE_DIR="${folder}")
