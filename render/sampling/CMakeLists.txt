add_library(tintype_sampling STATIC noise.cpp noise_levels.cpp sampler.cpp schedule.cpp)
target_link_libraries(tintype_sampling PUBLIC tintype_platform nlohmann_json::nlohmann_json)
