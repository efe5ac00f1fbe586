tintype_sources(tintype_app job.cpp queue_entry.cpp sheet_page.cpp stored_job.cpp queue_database.cpp queue_rows.cpp
    queue_store.cpp
    gathering.cpp)
tintype_sources(tintype_app job_queue.cpp job_drawing.cpp job_ending.cpp job_list.cpp queue_disk.cpp pace.cpp)
