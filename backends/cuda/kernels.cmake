# Compiles the fat binaries, and writes beside them the definitions with which backend.cpp describes them.
set(architectures ${TINTYPE_CUDA_ARCHITECTURES})
if(NOT architectures)
    set(architectures 75 80 86 90 100 120)
endif()
list(SORT architectures COMPARE NATURAL)
list(GET architectures 0 oldest)

# Machine code serves later chips of the same generation. For the rest, the driver compiles the PTX.
foreach(architecture IN LISTS architectures)
    list(APPEND targets -gencode arch=compute_${architecture},code=sm_${architecture})
    if(architecture LESS_EQUAL 90 OR architecture EQUAL oldest)
        set(portable ${architecture})
    endif()
endforeach()
list(APPEND targets -gencode arch=compute_${portable},code=compute_${portable})

find_program(TINTYPE_NVCC NAMES $ENV{CUDACXX} nvcc REQUIRED)
# A compiler that hangs should fail the build. Windows has another program of this name.
if(UNIX)
    find_program(TINTYPE_TIMEOUT timeout REQUIRED)
    set(time_limit ${TINTYPE_TIMEOUT} --verbose 15m)
endif()

foreach(name kernels kernels_bf16 kernels_eight_bit kernels_hopper)
    if(name STREQUAL kernels_hopper) # No other chip has their instructions.
        set(targets -gencode arch=compute_90a,code=sm_90a)
    endif()
    set(image ${CMAKE_CURRENT_BINARY_DIR}/${name}.fatbin)
    add_custom_command(OUTPUT ${image}
        COMMAND ${time_limit} ${TINTYPE_NVCC} -ccbin ${CMAKE_CXX_COMPILER} -std=c++20 --expt-relaxed-constexpr
            -I${PROJECT_SOURCE_DIR} $<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:--Werror=all-warnings>
            --threads 0 -fatbin -Xfatbin=-compress-all ${targets}
            -MD -MF ${image}.d -o ${image} ${CMAKE_CURRENT_SOURCE_DIR}/${name}.cu
        DEPENDS ${name}.cu DEPFILE ${image}.d COMMAND_EXPAND_LISTS
        COMMENT "Compiling ${name}.cu")
endforeach()

execute_process(COMMAND ${TINTYPE_NVCC} --version OUTPUT_VARIABLE banner)
string(REGEX MATCH "release ([0-9]+)\\.([0-9]+)" release "${banner}")
math(EXPR version "1000 * ${CMAKE_MATCH_1} + 10 * ${CMAKE_MATCH_2}")
list(JOIN architectures , listed)
file(CONFIGURE OUTPUT definitions.txt CONTENT
    "TINTYPE_ARCHITECTURES=${listed}\nTINTYPE_PORTABLE_ARCHITECTURE=${portable}\nTINTYPE_COMPILER_VERSION=${version}\n")
