tintype_sources(tintype_ui banner.cpp browser_layout.cpp chips.cpp controls.cpp)
