tintype_backend(cpu attention.cpp backend.cpp linear.cpp norms.cpp patches.cpp pointwise.cpp product.cpp team.cpp
                vectors.cpp weights.cpp)
# Nothing reads the floating-point flags, and saying so lets loops with conditions vectorise. NaNs keep their meaning.
set_source_files_properties(vectors.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math;-ffp-contract=fast")

if(WIN32)
    # Intel's build, and the OpenMP runtime that it uses. MinGW's linker takes a DLL itself.
    foreach(name dnnl vcomp140)
        find_file(TINTYPE_${name}_DLL ${name}.dll PATHS / ${CMAKE_PREFIX_PATH} PATH_SUFFIXES bin NO_DEFAULT_PATH REQUIRED)
        target_link_libraries(tintype_cpu PRIVATE -Wl,${TINTYPE_${name}_DLL})
    endforeach()
    find_path(TINTYPE_DNNL_HEADERS dnnl.hpp REQUIRED)
    target_sources(tintype_cpu PRIVATE threads_windows.cpp)
    target_include_directories(tintype_cpu SYSTEM PRIVATE ${TINTYPE_DNNL_HEADERS})
    # GCC does not align Windows' stack for AVX, and would still spill registers to it by aligned moves.
    target_compile_options(tintype_cpu PRIVATE -fopenmp-simd -Wa,-muse-unaligned-vector-move)
else()
    find_package(dnnl 3 CONFIG REQUIRED)
    find_package(OpenMP REQUIRED)
    target_sources(tintype_cpu PRIVATE threads_openmp.cpp)
    target_link_libraries(tintype_cpu PRIVATE DNNL::dnnl OpenMP::OpenMP_CXX)
endif()
