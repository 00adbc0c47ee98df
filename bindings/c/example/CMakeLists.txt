cmake_minimum_required(VERSION 3.20)
project(wug_examples C)

find_package(wug REQUIRED PATHS ../cmake)
set(SPACE "${CMAKE_CURRENT_SOURCE_DIR}/../../../firmware/spaces/english-768k.wug" CACHE FILEPATH "")

foreach(example learn lexicon)
  # The toolchain file for QEMU names the board's start-up code.
  add_executable(${example} ${example}.c ${BOARD_SOURCES})
  target_link_libraries(${example} PRIVATE wug::wug)
  wug_embed_space(${example} space "${SPACE}")
endforeach()
