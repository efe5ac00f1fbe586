add_library(tintype_api STATIC device.cpp dtype.cpp ops.cpp plugin.cpp quantised.cpp winograd.cpp)
target_link_libraries(tintype_api PUBLIC tintype_platform)
# Whole pictures and models pass through their loops.
set_source_files_properties(dtype.cpp quantised.cpp PROPERTIES COMPILE_OPTIONS -O3)
set_source_files_properties(plugin.cpp PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON) # Only plug-ins can link it.
