find_package(nlohmann_json REQUIRED)

tintype_test(networks nlohmann_json::nlohmann_json)
add_dependencies(networks_test tintype-worker)

tintype_test(decoders tintype_pipeline)
add_dependencies(decoders_test tintype_backends)

tintype_test(language_encoders tintype_models nlohmann_json::nlohmann_json)
tintype_test_with_lavapipe(language_encoders)
add_dependencies(language_encoders_test tintype_backends)
set_property(TEST language_encoders APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=1)

find_package(Qt6 REQUIRED COMPONENTS Gui)
foreach(name families edits published_vaes)
    tintype_test(${name} tintype_pipeline Qt6::Gui)
    tintype_test_with_lavapipe(${name})
    add_dependencies(${name}_test tintype_backends)
    # Their ops are tiny, and threads would mostly wait for each other.
    set_property(TEST ${name} APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=1)
endforeach()
