idf_component_register(INCLUDE_DIRS ../../include)

if(NOT CONFIG_IDF_TARGET_ARCH_RISCV)
  message(FATAL_ERROR "wug needs one of Espressif's RISC-V chips, since Rust has no Xtensa target")
endif()
find_package(wug REQUIRED PATHS ../../cmake NO_CMAKE_FIND_ROOT_PATH)
target_link_libraries(${COMPONENT_LIB} INTERFACE wug::wug)
