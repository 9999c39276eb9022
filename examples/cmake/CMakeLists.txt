# A project that is written for glslc. To use chamfer, change only the path:
#
#     ln -s "$(command -v chamfer)" glslc
#     cmake -G Ninja -B build -DGLSLC="$PWD/glslc" && ninja -C build
cmake_minimum_required(VERSION 3.20)
project(shaders C)

find_program(GLSLC glslc REQUIRED)

foreach(shader triangle.vert triangle.frag)
  set(source ${CMAKE_CURRENT_SOURCE_DIR}/shaders/${shader})
  add_custom_command(
    OUTPUT ${shader}.inc
    COMMAND ${GLSLC} --target-env=vulkan1.1 -O -Werror -DGAMMA=2.2 -mfmt=c
            -MD -MF ${shader}.d -o ${shader}.inc ${source}
    MAIN_DEPENDENCY ${source}
    DEPFILE ${shader}.d
    VERBATIM)
  list(APPEND modules ${shader}.inc)
endforeach()

add_executable(sizes main.c ${modules})
target_include_directories(sizes PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
