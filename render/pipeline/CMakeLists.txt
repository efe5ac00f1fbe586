# The app checks settings too, and should not link the engine for that.
add_library(tintype_settings STATIC settings.cpp)
target_link_libraries(tintype_settings PUBLIC tintype_sampling)

add_library(tintype_pipeline STATIC
    bench.cpp bench_cases.cpp enlarger.cpp overflows.cpp passes.cpp pipeline.cpp preview.cpp previewers.cpp
    prompt_cache.cpp snapshot.cpp stamps.cpp tiled.cpp)
target_link_libraries(tintype_pipeline PUBLIC tintype_canvas tintype_forecast)
