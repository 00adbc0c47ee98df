# The Rust target for each chip's flags. Run with `cmake -P`.
cmake_policy(VERSION 3.20)
include("${CMAKE_CURRENT_LIST_DIR}/../cmake/wug-target.cmake")

function(expect expected compiler)
  execute_process(COMMAND ${compiler} ${ARGN} -dM -E -x c /dev/null OUTPUT_VARIABLE macros
                  COMMAND_ERROR_IS_FATAL ANY)
  wug_target_of_macros("${macros}" target cpu)
  string(STRIP "${target} ${cpu}" found)
  if(NOT found STREQUAL expected)
    message(SEND_ERROR "${ARGN}: \"${found}\", not \"${expected}\"")
  endif()
endfunction()

set(arm arm-none-eabi-gcc)
expect("" cc)
expect(thumbv6m-none-eabi ${arm} -mcpu=cortex-m0plus)
expect(thumbv7m-none-eabi ${arm} -mcpu=cortex-m3)
expect(thumbv7em-none-eabi ${arm} -mcpu=cortex-m4 -mfloat-abi=soft)
expect("thumbv7em-none-eabi cortex-m4" ${arm} -mcpu=cortex-m4 -mfloat-abi=softfp)
expect(thumbv7em-none-eabihf ${arm} -mcpu=cortex-m7 -mfloat-abi=hard)
expect(thumbv8m.base-none-eabi ${arm} -mcpu=cortex-m23)
expect("thumbv8m.main-none-eabi cortex-m33" ${arm} -mcpu=cortex-m33 -mfloat-abi=softfp)
expect("thumbv8m.main-none-eabihf cortex-m33" ${arm} -mcpu=cortex-m33 -mfloat-abi=hard)
expect("thumbv8m.main-none-eabihf cortex-m55" ${arm} -mcpu=cortex-m55 -mfloat-abi=hard)
expect("thumbv8m.main-none-eabihf cortex-m33" ${arm} -mcpu=cortex-m55+nomve -mfloat-abi=hard)
expect(thumbv8m.main-none-eabihf ${arm} -mcpu=cortex-m33+nodsp -mfloat-abi=hard)

# The macros that the RISC-V C API gives the ESP32-C3, the ESP32-C6 and the ESP32-P4.
set(rv32imc cc -D__riscv_xlen=32 -D__riscv_mul -D__riscv_compressed)
expect(riscv32imc-unknown-none-elf ${rv32imc} -D__riscv_float_abi_soft)
expect(riscv32imac-unknown-none-elf ${rv32imc} -D__riscv_float_abi_soft -D__riscv_atomic)
expect(riscv32imafc-unknown-none-elf ${rv32imc} -D__riscv_float_abi_single -D__riscv_atomic)
# An RV32E core has half the registers that those targets use.
expect("" ${rv32imc} -D__riscv_float_abi_soft -D__riscv_32e)
