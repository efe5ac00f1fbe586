find_package(nlohmann_json REQUIRED)

tintype_test(networks nlohmann_json::nlohmann_json)
add_dependencies(networks_test tintype-worker)
