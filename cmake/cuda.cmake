# Decides whether to build the cuda back end, in `with_cuda`, and for which GPUs.

# Code for one of these also runs on the later GPUs of its generation: that for the A100 on the A40
# and the L40S, and that for the B200 on the B300. The kernels need 70 or later.
set(data_centre_gpus
    70   # V100
    75   # T4
    80   # A100
    90   # H100, H200
    100  # B200
    120) # RTX PRO 6000

# Machine code for each that nvcc knows, and PTX of the newest for GPUs that are yet to come.
function(choose_architectures)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --list-gpu-code OUTPUT_VARIABLE listing)
  string(REGEX MATCHALL "[0-9]+" known "${listing}")
  foreach(gpu ${data_centre_gpus})
    if(gpu IN_LIST known)
      list(APPEND chosen ${gpu}-real)
    endif()
  endforeach()
  if(chosen)
    string(REGEX REPLACE "-real$" "" chosen "${chosen}")
    set(CMAKE_CUDA_ARCHITECTURES ${chosen} CACHE STRING "GPU architectures")
  endif()
endfunction()

set(with_cuda ${ICESTREAM_CUDA})
if(with_cuda)
  include(CheckLanguage)
  check_language(CUDA)
endif()
if(with_cuda AND NOT CMAKE_CUDA_COMPILER)
  unset(CMAKE_CUDA_COMPILER CACHE) # so that a toolkit that is loaded later is found
  find_program(nvcc_on_path nvcc)
  if(ICESTREAM_CUDA STREQUAL "AUTO")
    set(with_cuda OFF)
    if(nvcc_on_path)
      message(WARNING "${nvcc_on_path} does not work here, so there will be no cuda back end. "
                      "-DICESTREAM_CUDA=ON shows why; CUDAHOSTCXX gives it another C++ compiler.")
    endif()
  endif()
endif()

# The nvcc that Debian 12 and Ubuntu 22.04 package is too old, which must not fail the quick start.
if(with_cuda AND CMAKE_CUDA_COMPILER)
  execute_process(COMMAND ${CMAKE_CUDA_COMPILER} --version OUTPUT_VARIABLE banner)
  if(banner MATCHES "release ([0-9.]+)" AND CMAKE_MATCH_1 VERSION_LESS 12.0)
    set(too_old "${CMAKE_CUDA_COMPILER} is of CUDA ${CMAKE_MATCH_1}, but the cuda back end needs 12.0")
    unset(CMAKE_CUDA_COMPILER CACHE)
    if(NOT ICESTREAM_CUDA STREQUAL "AUTO")
      message(FATAL_ERROR "${too_old} or later; name such an nvcc in CUDACXX")
    endif()
    message(WARNING "${too_old} or later, so it is left out")
    set(with_cuda OFF)
  endif()
endif()

if(with_cuda)
  if(CMAKE_CUDA_COMPILER AND NOT DEFINED CMAKE_CUDA_ARCHITECTURES AND NOT DEFINED ENV{CUDAARCHS})
    choose_architectures()
  endif()
  set(CMAKE_CUDA_STANDARD 17)
  enable_language(CUDA)
  message(STATUS "The cuda back end is built for: ${CMAKE_CUDA_ARCHITECTURES}")
else()
  message(STATUS "The cuda back end is left out")
endif()
