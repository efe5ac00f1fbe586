tintype_sources(tintype_ui gallery_page.cpp empty_gallery.cpp filter_bar.cpp folder_menu.cpp gallery_footer.cpp
    picture_cell.cpp picture_grid.cpp lineage_panel.cpp)
tintype_sources(tintype_ui details_panel.cpp comparison.cpp picture_commands.cpp picture_viewer.cpp)
