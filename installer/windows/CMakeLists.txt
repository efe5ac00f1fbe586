enable_language(RC)

add_executable(tintype-console console.cpp ${PROJECT_SOURCE_DIR}/backends/platform/windows/win32.cpp)
set_target_properties(tintype-console PROPERTIES OUTPUT_NAME tintype SUFFIX .com)
install(TARGETS tintype-console RUNTIME DESTINATION ${TINTYPE_PROGRAM_DIR})

# Gives a program its icon, version and manifest, and the stack that threads have on Linux.
function(tintype_windows_program target file description)
    set(script ${CMAKE_CURRENT_BINARY_DIR}/${target}.rc)
    configure_file(program.rc.in ${script} @ONLY)
    add_library(${target}-resources OBJECT ${script})
    set_source_files_properties(${script} PROPERTIES
        OBJECT_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/manifest.xml;${CMAKE_CURRENT_SOURCE_DIR}/tintype.ico")
    target_sources(${target} PRIVATE $<TARGET_OBJECTS:${target}-resources>)
    target_link_options(${target} PRIVATE LINKER:--stack,8388608)
endfunction()

tintype_windows_program(tintype-console tintype.com "Tintype's command line")
tintype_windows_program(tintype-worker tintype-worker.exe "Tintype's drawing process")
if(TINTYPE_APP)
    tintype_windows_program(tintype tintype.exe Tintype)
    set_target_properties(tintype PROPERTIES WIN32_EXECUTABLE ON)
    add_dependencies(tintype tintype-console)
endif()
