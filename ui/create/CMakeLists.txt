tintype_sources(tintype_ui advanced_fold.cpp history_popup.cpp model_picker.cpp picture_view.cpp prompt_fields.cpp
    seed_field.cpp shape_buttons.cpp styles_dialog.cpp)
tintype_sources(tintype_ui create_column.cpp create_form.cpp create_page.cpp create_work.cpp picture_pane.cpp recent_strip.cpp)
tintype_sources(tintype_ui lora_fold.cpp lora_row.cpp parts_banner.cpp search_popup.cpp)
