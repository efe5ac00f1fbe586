find_package(Threads REQUIRED)

add_library(tintype_plan STATIC arena.cpp array.cpp bands.cpp budget.cpp caution.cpp choice.cpp copiers.cpp courier.cpp
            executable.cpp fed_graph.cpp pantry.cpp plan.cpp preparation.cpp ranking.cpp residency.cpp ring.cpp weight_store.cpp)
target_link_libraries(tintype_plan PUBLIC tintype_graph Threads::Threads)
