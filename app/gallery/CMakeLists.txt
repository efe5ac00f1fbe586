tintype_sources(tintype_app recent_pictures.cpp
    lineage.cpp)
tintype_sources(tintype_app picture_index.cpp folder_listing.cpp folder_watch.cpp index_database.cpp indexer.cpp marks.cpp
    search_words.cpp)
tintype_sources(tintype_app gallery.cpp chosen_pictures.cpp gallery_model.cpp picture_actions.cpp setting_rows.cpp
    thumbnails.cpp)
