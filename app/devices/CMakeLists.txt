tintype_sources(tintype_app check_report.cpp device_check.cpp device_list.cpp device_text.cpp fail_over.cpp forecasts.cpp)
