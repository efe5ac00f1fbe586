add_library(tintype_canvas STATIC canvas.cpp edges.cpp pixels.cpp resample.cpp tiles.cpp)
target_link_libraries(tintype_canvas PUBLIC tintype_settings)
# Whole pictures pass through its loops.
set_source_files_properties(pixels.cpp PROPERTIES COMPILE_OPTIONS "-O3;-fno-trapping-math;-ffp-contract=off")
