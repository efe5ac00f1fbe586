tintype_sources(tintype_app form_state.cpp picture_parts.cpp prompt_history.cpp reuse.cpp shapes.cpp state_file.cpp styles.cpp
    enlargement.cpp picture_work.cpp work.cpp)
