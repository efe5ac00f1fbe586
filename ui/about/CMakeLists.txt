tintype_sources(tintype_ui about_dialog.cpp)
