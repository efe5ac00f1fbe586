# Compiles the code objects into `folder`, and lists them in `objects`.
set(targets ${TINTYPE_HIP_TARGETS})
if(NOT targets)
    set(targets gfx900 gfx902 gfx906 gfx90c gfx1010 gfx1011 gfx1012 gfx1030 gfx1031 gfx1032 gfx1033 gfx1034 gfx1035
        gfx1036 gfx1100 gfx1101 gfx1102 gfx1103 gfx1150 gfx1151 gfx1200 gfx1201
        gfx9-generic gfx10-1-generic gfx10-3-generic gfx11-generic gfx12-generic)
endif()

find_program(TINTYPE_HIP_CLANG NAMES $ENV{HIPCXX} clang++-22 clang++ REQUIRED)
# Of the standard library the kernels use only headers, so clang takes those of the host's compiler, less its builtins.
set(headers ${CMAKE_CXX_IMPLICIT_INCLUDE_DIRECTORIES})
list(FILTER headers EXCLUDE REGEX "/gcc/.*/include(-fixed)?$")
list(TRANSFORM headers PREPEND -isystem)
set(TINTYPE_HIP_COMPILE ${TINTYPE_HIP_CLANG} -std=c++20 -I${PROJECT_SOURCE_DIR} -nostdlibinc ${headers}
    -fno-strict-aliasing -Wall -Wextra -Wno-missing-field-initializers -Wno-missing-braces
    $<$<BOOL:${CMAKE_COMPILE_WARNING_AS_ERROR}>:-Werror> CACHE INTERNAL "")

set(folder ${PROJECT_BINARY_DIR}/${TINTYPE_PLUGIN_DIR}/hip)
foreach(target IN LISTS targets)
    # HIP 5.7 reads code objects up to version 5, and generic targets exist from version 6.
    set(version 5)
    if(target MATCHES generic)
        set(version 6)
    endif()
    foreach(type f16 bf16)
        set(name ${target}.${type}.hsaco)
        add_custom_command(OUTPUT ${folder}/${name}.gz
            COMMAND ${TINTYPE_HIP_COMPILE} -x hip -O3 --offload-arch=${target} --offload-device-only
                --no-gpu-bundle-output -nogpulib -nogpuinc -fuse-cuid=none -mcode-object-version=${version}
                -DTINTYPE_TARGET=${target} $<$<STREQUAL:${type},bf16>:-DTINTYPE_WIDE_KERNELS>
                -Xclang=-dependency-file -Xclang=${name}.d -Xclang=-MT -Xclang=${folder}/${name}.gz
                -c ${CMAKE_CURRENT_SOURCE_DIR}/kernels.hip -o ${name}
            COMMAND ${CMAKE_COMMAND} -DFILE=${name} -P ${CMAKE_CURRENT_SOURCE_DIR}/compress.cmake
            COMMAND ${CMAKE_COMMAND} -E rename ${name}.gz ${folder}/${name}.gz
            DEPENDS kernels.hip DEPFILE ${name}.d COMMAND_EXPAND_LISTS
            COMMENT "Compiling the ${type} kernels for ${target}")
        list(APPEND objects ${folder}/${name}.gz)
    endforeach()
endforeach()
add_custom_target(tintype_hip_kernels DEPENDS ${objects})
add_dependencies(tintype_backends tintype_hip_kernels)
