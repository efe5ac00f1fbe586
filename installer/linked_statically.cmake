# For packages, whose libraries are those of libraries/recipes.py. A static Qt has only the plug-ins that it is linked with.
if(LINUX)
    find_package(Qt6 REQUIRED COMPONENTS WaylandClient)
    target_link_libraries(tintype PRIVATE Qt6::WaylandClient)
    qt_import_plugins(tintype INCLUDE Qt6::QWaylandIntegrationPlugin)
endif()
if(NOT WIN32)
    qt_import_plugins(tintype INCLUDE Qt6::QOffscreenIntegrationPlugin)
endif()

# A static OpenImageIO leaves these to its user.
find_package(OpenEXR CONFIG REQUIRED GLOBAL)
find_package(Boost CONFIG REQUIRED GLOBAL COMPONENTS thread)
target_link_libraries(tintype_app PRIVATE OpenEXR::OpenEXR OpenEXR::OpenEXRCore Boost::thread)
