if(CONFIG_WUG)
  # Zephyr keeps the chip's flags out of CMAKE_C_FLAGS.
  set(WUG_C_FLAGS ${TOOLCHAIN_C_FLAGS})
  find_package(wug REQUIRED PATHS ../cmake NO_CMAKE_FIND_ROOT_PATH)
  zephyr_include_directories(../include)
  # Rust's library has its own copy of the compiler's runtime, which on RISC-V Zephyr's linker
  # cannot always read. So the toolchain's comes first.
  zephyr_link_libraries($<TARGET_PROPERTY:linker,rt_library> wug::wug)
endif()
