# The toolchain for QEMU's Cortex-M4F board. FLOAT_ABI is hard, softfp or soft.
set(CMAKE_SYSTEM_NAME Generic)
set(CMAKE_C_COMPILER arm-none-eabi-gcc)
set(CMAKE_TRY_COMPILE_TARGET_TYPE STATIC_LIBRARY)
set(FLOAT_ABI hard CACHE STRING "")
set(CMAKE_C_FLAGS_INIT "-mcpu=cortex-m4 -mfpu=fpv4-sp-d16 -mfloat-abi=${FLOAT_ABI} -Os")
set(CMAKE_EXE_LINKER_FLAGS_INIT "--specs=nano.specs --specs=rdimon.specs -Wl,-z,noexecstack \
  -T${CMAKE_CURRENT_LIST_DIR}/mps2-an386.ld")
set(BOARD_SOURCES "${CMAKE_CURRENT_LIST_DIR}/mps2-an386.c")
