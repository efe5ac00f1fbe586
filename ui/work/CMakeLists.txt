tintype_sources(tintype_ui control_fold.cpp control_row.cpp fields.cpp fold.cpp hires_fold.cpp picture_slot.cpp source_fold.cpp)
tintype_sources(tintype_ui enlarge_dialog.cpp paint_canvas.cpp paint_editor.cpp wipe_view.cpp work_bar.cpp)
