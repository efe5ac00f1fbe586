# Each backend installs its own plug-in. The icons are compiled into the window.
install(TARGETS tintype tintype-worker RUNTIME DESTINATION bin)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/assets/ DESTINATION ${TINTYPE_ASSET_DIR}
        REGEX "/assets/(icons|starter/recipe)$" EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/tintype)

if(LINUX)
    install(FILES linux/tintype.desktop DESTINATION share/applications)
    install(FILES ${PROJECT_SOURCE_DIR}/assets/icons/tintype.svg DESTINATION share/icons/hicolor/scalable/apps)
endif()
