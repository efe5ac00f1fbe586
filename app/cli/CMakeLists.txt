tintype_sources(tintype_cli arguments.cpp check.cpp console.cpp devices.cpp generate.cpp generate_job.cpp inspect.cpp)
tintype_sources(tintype_cli models.cpp upscale.cpp)
tintype_without_qt(tintype_cli arguments.cpp)
