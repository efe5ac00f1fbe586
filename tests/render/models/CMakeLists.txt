find_package(nlohmann_json REQUIRED)

tintype_test(networks nlohmann_json::nlohmann_json)
add_dependencies(networks_test tintype-worker)

tintype_test(decoders tintype_pipeline)
add_dependencies(decoders_test tintype_backends)

find_package(Qt6 REQUIRED COMPONENTS Gui)
tintype_test(families tintype_pipeline Qt6::Gui)
tintype_test_with_lavapipe(families)
add_dependencies(families_test tintype_backends)
# Its ops are tiny, and threads would mostly wait for each other.
set_property(TEST families APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=1)
