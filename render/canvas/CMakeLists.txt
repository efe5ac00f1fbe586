add_library(tintype_canvas STATIC canvas.cpp edges.cpp pixels.cpp resample.cpp tiles.cpp)
target_link_libraries(tintype_canvas PUBLIC tintype_settings)
