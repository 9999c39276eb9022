# Draws an unchanged OpenGL program through SDL's GPU API:
#
#     cmake -G Ninja -B build && ninja -C build && build/pennant pennant.bmp
cmake_minimum_required(VERSION 3.20)
project(pennant C)

find_package(SDL3 REQUIRED)
find_program(CHAMFER chamfer REQUIRED)

add_custom_command(
  OUTPUT shaders/index.jsonl
  BYPRODUCTS shaders.h
  COMMAND ${CHAMFER} build ${CMAKE_CURRENT_SOURCE_DIR}/shaders --target spirv --bindings sdl-gpu
          --out-dir shaders --c-header shaders.h --depfile shaders.d
  DEPFILE shaders.d
  VERBATIM)

add_executable(pennant main.c ${CMAKE_CURRENT_BINARY_DIR}/shaders/index.jsonl)
target_include_directories(pennant PRIVATE ${CMAKE_CURRENT_BINARY_DIR})
target_link_libraries(pennant PRIVATE SDL3::SDL3)
