# find_package(wug) gives the library `wug::wug`, built by cargo for the C compiler in use, and
# wug_embed_space(). See docs/c.md.
cmake_policy(VERSION 3.20)
include("${CMAKE_CURRENT_LIST_DIR}/wug-target.cmake")

# Making a cache entry would drop a value that the project has set.
if(NOT DEFINED WUG_FEATURES)
  set(WUG_FEATURES default CACHE STRING "wug's cargo features, with commas between")
endif()
if(NOT DEFINED WUG_RUST_TARGET)
  set(WUG_RUST_TARGET "" CACHE STRING "The Rust target, if it is not to be found from the compiler")
endif()

# Links a space into the read-only memory of `target`, between `name`_start and `name`_end.
function(wug_embed_space target name space)
  file(REAL_PATH "${space}" space)
  if(NOT EXISTS "${space}")
    message(FATAL_ERROR "wug: there is no space at ${space}")
  endif()
  set(source "${CMAKE_CURRENT_BINARY_DIR}/${target}-${name}.c")
  configure_file("${CMAKE_CURRENT_FUNCTION_LIST_DIR}/space.c.in" "${source}" @ONLY)
  set_source_files_properties("${source}" PROPERTIES OBJECT_DEPENDS "${space}")
  target_sources(${target} PRIVATE "${source}")
endfunction()

function(wug_add_library)
  file(REAL_PATH "${CMAKE_CURRENT_FUNCTION_LIST_DIR}/.." c)
  find_program(WUG_CARGO cargo HINTS "$ENV{HOME}/.cargo/bin")
  if(NOT WUG_CARGO)
    message(FATAL_ERROR "wug: cargo is missing: install Rust from https://rustup.rs")
  endif()

  set(target "${WUG_RUST_TARGET}")
  set(cpu "")
  if(NOT target AND CMAKE_CROSSCOMPILING)
    wug_target_of_compiler(target cpu ${WUG_C_FLAGS})
    if(NOT target)
      message(FATAL_ERROR "wug: no Rust target is known for this compiler and its flags. Put the "
                          "chip's flags in WUG_C_FLAGS, or name a target in WUG_RUST_TARGET.")
    endif()
  endif()

  set(folder "${CMAKE_BINARY_DIR}/wug")
  if(DEFINED ENV{CARGO_TARGET_DIR})
    set(folder "$ENV{CARGO_TARGET_DIR}")
  endif()
  set(library "${folder}/${target}/release/libwug_c.a")
  set(arguments --manifest-path "${c}/Cargo.toml" --target-dir "${folder}" --no-default-features
                --features "${WUG_FEATURES}")
  if(target)
    message(STATUS "wug: building for ${target}, which `rustup target add ${target}` installs")
    list(APPEND arguments --target ${target})
  endif()
  if(target MATCHES "-none-")
    list(APPEND arguments --config "profile.release.opt-level='z'" --config profile.release.lto=true
                          --config profile.release.codegen-units=1)
  endif()
  if(cpu)
    # Cargo reads a dot in a target's name as a level of its table, so the name is not quoted.
    list(APPEND arguments --config "target.${target}.rustflags=['-Ctarget-cpu=${cpu}']")
  endif()
  add_custom_target(wug_cargo COMMAND "${WUG_CARGO}" build --release --locked ${arguments}
                    BYPRODUCTS "${library}" VERBATIM USES_TERMINAL)

  add_library(wug::wug STATIC IMPORTED GLOBAL)
  add_dependencies(wug::wug wug_cargo)
  set_target_properties(wug::wug PROPERTIES IMPORTED_LOCATION "${library}"
                                            INTERFACE_INCLUDE_DIRECTORIES "${c}/include")
  if(target MATCHES "-none-")
    target_link_options(wug::wug INTERFACE LINKER:--gc-sections)
  else()
    target_link_libraries(wug::wug INTERFACE m pthread ${CMAKE_DL_LIBS})
  endif()
endfunction()

if(NOT TARGET wug::wug)
  wug_add_library()
endif()
