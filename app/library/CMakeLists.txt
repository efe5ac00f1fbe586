tintype_sources(tintype_app
    library.cpp lineages.cpp model_facts.cpp model_hashes.cpp model_library.cpp model_marks.cpp model_names.cpp
    model_search.cpp models.cpp published.cpp shared_parts.cpp survey.cpp)
tintype_sources(tintype_app model_cards.cpp entry_text.cpp other_apps.cpp)
