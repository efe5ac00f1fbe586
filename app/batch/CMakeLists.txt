tintype_sources(tintype_app near_name.cpp phrase.cpp prompt_template.cpp table.cpp template_marks.cpp text_file.cpp
    wildcards.cpp)
tintype_sources(tintype_app batch.cpp axis.cpp contact_sheet.cpp flag_line.cpp grid.cpp list_columns.cpp
    list_header.cpp prompt_list.cpp stored_batch.cpp warnings.cpp)
tintype_sources(tintype_app model_finder.cpp missing_parts.cpp part_resolver.cpp tiny_autoencoders.cpp work_resolver.cpp)
