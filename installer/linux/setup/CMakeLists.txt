add_executable(tintype-setup files.cpp installation.cpp main.cpp menu_entry.cpp payload.cpp)
target_link_libraries(tintype-setup PRIVATE tintype_platform PkgConfig::zip)
target_link_options(tintype-setup PRIVATE -no-pie) # Older file managers take any other program for a library.
set_target_properties(tintype-setup PROPERTIES UNITY_BUILD ON)
