add_library(ice_cpu STATIC cpu.c)
target_link_libraries(ice_cpu PUBLIC ice_backend PRIVATE OpenMP::OpenMP_C)

# The inner loops are compiled once for each instruction set, and picked when the program starts.
function(add_vector_variant name)
  add_library(ice_cpu_${name} OBJECT vector.c)
  target_compile_definitions(ice_cpu_${name} PRIVATE ICE_VECTOR_VARIANT=ice_vector_${name})
  target_compile_options(ice_cpu_${name} PRIVATE -fopenmp-simd -fno-trapping-math -ffp-contract=fast ${ARGN})
  target_sources(ice_cpu PRIVATE $<TARGET_OBJECTS:ice_cpu_${name}>)
endfunction()

add_vector_variant(baseline)
if(CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64")
  add_vector_variant(avx2 -mavx2 -mfma)
endif()
