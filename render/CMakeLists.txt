find_package(nlohmann_json 3.11 REQUIRED)

# Each file would spend seconds compiling std::format again, so a folder is compiled as one. The arithmetic is all in
# the backends.
set(CMAKE_UNITY_BUILD ON)
set(CMAKE_UNITY_BUILD_BATCH_SIZE 0)

add_subdirectory(weights)
add_subdirectory(text)
add_subdirectory(adapters)
add_subdirectory(sampling)
add_subdirectory(check)
add_subdirectory(graph)
add_subdirectory(plan)
add_subdirectory(nn)
add_subdirectory(models)
add_subdirectory(forecast)
add_subdirectory(canvas)
add_subdirectory(pipeline)
add_subdirectory(devices)
add_subdirectory(doctor)
add_subdirectory(worker)
