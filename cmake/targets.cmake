# How softgi's own targets are compiled. Nothing here reaches a program that links them.

set(SOFTGI_AVX2_FLAGS -mavx2 -mfma -mbmi -mbmi2 -mf16c)
set(SOFTGI_AVX512_FLAGS ${SOFTGI_AVX2_FLAGS} -mavx512f -mavx512bw -mavx512dq -mavx512vl)
if(MINGW AND CMAKE_C_COMPILER_ID STREQUAL GNU)
  # GCC spills wide vectors with aligned moves, but cannot align the Windows stack for them.
  list(APPEND SOFTGI_AVX2_FLAGS -Wa,-muse-unaligned-vector-move)
  list(APPEND SOFTGI_AVX512_FLAGS -Wa,-muse-unaligned-vector-move)
endif()
set(SOFTGI_KERNEL_FLAGS -ffp-contract=fast)
if(SOFTGI_FUZZ)
  # ASan already checks each access, and these checks double the time to compile a kernel.
  list(APPEND SOFTGI_KERNEL_FLAGS -fno-sanitize-address-use-after-scope
    -fno-sanitize=null,alignment,object-size,pointer-overflow,nonnull-attribute)
endif()

function(softgi_configure target)
  set_target_properties(${target} PROPERTIES
    C_STANDARD 11 C_STANDARD_REQUIRED ON C_EXTENSIONS OFF C_VISIBILITY_PRESET hidden)
  target_compile_definitions(${target} PRIVATE _DEFAULT_SOURCE _XOPEN_SOURCE=700)
  # Scalar code is never contracted, so that it rounds alike under every compiler.
  target_compile_options(${target} PRIVATE -ffp-contract=off -fno-math-errno -fno-trapping-math
    -Wall -Wextra)
  if(SOFTGI_STRICT)
    target_compile_options(${target} PRIVATE -Werror -Wpedantic -Wshadow -Wconversion
      -Wno-sign-conversion -Wstrict-prototypes -Wmissing-prototypes -Wvla -Wformat=2 -Wundef)
  endif()
endfunction()

# For code that may include the libraries' inner headers.
function(softgi_configure_inner target)
  softgi_configure(${target})
  target_include_directories(${target} PRIVATE
    ${PROJECT_SOURCE_DIR}/runtime/include ${PROJECT_SOURCE_DIR}/runtime ${PROJECT_SOURCE_DIR})
  target_include_directories(${target} SYSTEM PRIVATE ${SOFTGI_HEADER_DIRS})
endfunction()

# Sets `result` to the sources in these folders. A *.simd.c file becomes one small file for each
# instruction set, which includes it and has that set's flags.
function(softgi_sources result)
  list(TRANSFORM ARGN APPEND "/*.c" OUTPUT_VARIABLE patterns)
  file(GLOB sources CONFIGURE_DEPENDS ${patterns})
  set(kernels ${sources})
  list(FILTER kernels INCLUDE REGEX "\\.simd\\.c$")
  list(FILTER sources EXCLUDE REGEX "\\.simd\\.c$")
  set(sets BASELINE)
  if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
    list(APPEND sets AVX2 AVX512)
  endif()
  foreach(kernel ${kernels})
    file(RELATIVE_PATH name ${PROJECT_SOURCE_DIR} ${kernel})
    foreach(set ${sets})
      set(variant ${PROJECT_BINARY_DIR}/kernels/${name}.${set}.c)
      file(CONFIGURE OUTPUT ${variant} CONTENT
        "#define SGI_FOR_${set}\n#include \"${name}\" // NOLINT(bugprone-suspicious-include)\n")
      set_source_files_properties(${variant} PROPERTIES
        COMPILE_OPTIONS "${SOFTGI_${set}_FLAGS};${SOFTGI_KERNEL_FLAGS}")
      list(APPEND sources ${variant})
    endforeach()
  endforeach()
  set(${result} ${sources} PARENT_SCOPE)
endfunction()
