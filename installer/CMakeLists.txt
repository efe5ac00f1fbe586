# Each backend installs its own plug-in. The icons are compiled into the window.
install(TARGETS tintype tintype-worker RUNTIME DESTINATION ${TINTYPE_PROGRAM_DIR})
install(DIRECTORY ${PROJECT_SOURCE_DIR}/assets/ DESTINATION ${TINTYPE_ASSET_DIR}
        REGEX "/assets/(icons|starter/recipe|vocabularies/pack.py)$" EXCLUDE)

get_target_property(linking Qt6::Widgets TYPE)
if(linking STREQUAL STATIC_LIBRARY)
    include(linked_statically.cmake)
endif()

if(LINUX)
    add_subdirectory(linux/setup)
    install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/tintype)
    install(FILES linux/tintype.desktop DESTINATION share/applications)
    install(FILES ${PROJECT_SOURCE_DIR}/assets/icons/tintype.svg DESTINATION share/icons/hicolor/scalable/apps)
else()
    install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION ${TINTYPE_ASSET_DIR})
endif()
if(APPLE)
    configure_file(macos/Info.plist.in Info.plist @ONLY)
    install(FILES ${CMAKE_CURRENT_BINARY_DIR}/Info.plist DESTINATION Tintype.app/Contents)
endif()
