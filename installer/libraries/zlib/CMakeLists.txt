# zlib's own file always builds a shared library too, from resources that Debian's source lacks.
cmake_minimum_required(VERSION 3.25)
project(zlib C)

file(GLOB sources ${SOURCE}/*.c)
add_library(z STATIC ${sources})
target_compile_definitions(z PRIVATE HAVE_UNISTD_H)
install(TARGETS z)
install(FILES ${SOURCE}/zlib.h ${SOURCE}/zconf.h TYPE INCLUDE)
