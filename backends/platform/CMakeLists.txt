# The headers here say what Tintype asks of a system, and each folder answers for one.
add_library(tintype_platform STATIC
    adapters.cpp amd_clocks.cpp amd_gpus.cpp cache_file.cpp child_process.cpp drivers.cpp graphics.cpp install.cpp
    system_files.cpp timings_file.cpp)

function(tintype_platform_folder folder)
    list(TRANSFORM ARGN PREPEND ${folder}/)
    target_sources(tintype_platform PRIVATE ${ARGN})
endfunction()

if(WIN32)
    tintype_platform_folder(windows adapters.cpp amd_gpus.cpp child_process.cpp disk.cpp graphics.cpp host.cpp install.cpp
        mapped_file.cpp pipe.cpp process.cpp shared_library.cpp terminal.cpp variables.cpp win32.cpp)
    target_link_libraries(tintype_platform PRIVATE cfgmgr32 ntdll powrprof setupapi)
else()
    tintype_platform_folder(posix child_process.cpp disk.cpp mapped_file.cpp pipe.cpp process.cpp shared_library.cpp
        terminal.cpp variables.cpp)
    find_package(Threads REQUIRED)
    target_link_libraries(tintype_platform PRIVATE ${CMAKE_DL_LIBS} Threads::Threads)
    if(APPLE)
        tintype_platform_folder(macos graphics.cpp host.cpp install.cpp)
    else()
        tintype_platform_folder(linux accounts.cpp adapters.cpp amd_gpus.cpp graphics.cpp host.cpp install.cpp)
    endif()
endif()

foreach(part PLUGIN ASSET LIBRARY)
    file(RELATIVE_PATH way /${TINTYPE_PROGRAM_DIR} /${TINTYPE_${part}_DIR})
    target_compile_definitions(tintype_platform PRIVATE TINTYPE_WAY_TO_${part}="${way}")
endforeach()
target_compile_definitions(tintype_platform PRIVATE TINTYPE_VERSION="${PROJECT_VERSION}"
    TINTYPE_MODULE_SUFFIX="${CMAKE_SHARED_MODULE_SUFFIX}" TINTYPE_PROGRAM_SUFFIX="${CMAKE_EXECUTABLE_SUFFIX}")
