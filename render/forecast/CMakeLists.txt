add_library(tintype_forecast STATIC forecast.cpp specimen.cpp speeds.cpp stopwatch.cpp)
target_link_libraries(tintype_forecast PUBLIC tintype_models)
