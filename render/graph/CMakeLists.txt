add_library(tintype_graph STATIC fuse.cpp graph.cpp operations.cpp)
target_link_libraries(tintype_graph PUBLIC tintype_api)
