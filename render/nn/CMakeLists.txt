add_library(tintype_nn STATIC hushed_source.cpp layers.cpp parameters.cpp seeded_source.cpp stored_source.cpp)
target_link_libraries(tintype_nn PUBLIC tintype_graph tintype_weights PRIVATE nlohmann_json::nlohmann_json)
