tintype_sources(tintype_app chunks/chunks.cpp chunks/exif.cpp chunks/jpeg.cpp chunks/png.cpp chunks/webp.cpp codec.cpp
    hidden_text.cpp parameters.cpp picture_file.cpp prompt_conversion.cpp record.cpp restore.cpp verdict.cpp)
tintype_sources(tintype_app dialects/dialects.cpp dialects/a1111.cpp dialects/a1111_kin.cpp dialects/comfyui.cpp
    dialects/comfyui_graph.cpp dialects/fields.cpp dialects/fooocus.cpp dialects/invokeai.cpp dialects/novelai.cpp
    dialects/swarmui.cpp)
tintype_without_qt(tintype_app codec.cpp)
target_link_libraries(tintype_app PRIVATE OpenImageIO::OpenImageIO ZLIB::ZLIB)
tintype_sources(tintype_app saving.cpp before.cpp file_names.cpp kept_pictures.cpp loader.cpp)
