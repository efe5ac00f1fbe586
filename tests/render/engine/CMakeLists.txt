tintype_test(graph tintype_plan)
tintype_test(pipeline tintype_pipeline tintype_messages)
add_dependencies(graph_test tintype_backends)
add_dependencies(pipeline_test tintype_backends)

tintype_test(preparation tintype_plan tintype_check)
tintype_test_with_lavapipe(preparation)
add_dependencies(preparation_test tintype_backends)

tintype_test(planner tintype_pipeline)
target_sources(planner_test PRIVATE simulated_card.cpp)

tintype_test(pausing tintype_pipeline tintype_messages)
add_dependencies(pausing_test tintype-worker)

tintype_test(faster tintype_pipeline)
add_dependencies(faster_test tintype_backends)
set_property(TEST faster APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=1)

tintype_test(recovery tintype_pipeline)
target_sources(recovery_test PRIVATE fake_devices.cpp)
add_dependencies(recovery_test tintype_backends)
# Its ops are tiny, and threads would mostly wait for each other.
set_property(TEST recovery APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=1)

find_package(Qt6 REQUIRED COMPONENTS Gui)
tintype_test(gpu_pictures tintype_pipeline Qt6::Gui)
tintype_test_with_lavapipe(gpu_pictures)
add_dependencies(gpu_pictures_test tintype_backends)

tintype_test(forecast tintype_pipeline)
target_sources(forecast_test PRIVATE fake_devices.cpp)
add_dependencies(forecast_test tintype_backends)
set_property(TEST forecast APPEND PROPERTY ENVIRONMENT OMP_NUM_THREADS=1)
