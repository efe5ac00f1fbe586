tintype_sources(tintype_app background.cpp numbers.cpp sampling_names.cpp stored_settings.cpp
    work_fields.cpp work_text.cpp)
tintype_sources(tintype_app setting_fields.cpp)
