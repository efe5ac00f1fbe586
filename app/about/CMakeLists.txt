tintype_sources(tintype_app release_check.cpp)
