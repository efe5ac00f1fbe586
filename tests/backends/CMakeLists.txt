tintype_test(backends tintype_check)
add_dependencies(backends_test tintype_backends)
tintype_test(dtype tintype_api)
