foreach(name library model_library)
    tintype_test(${name} tintype_app)
    tintype_use_qt(${name}_test)
endforeach()
