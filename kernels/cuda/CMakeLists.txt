if(with_cuda)
  add_library(ice_cuda STATIC algebra.cu cuda.cu gather.cu graphs.cu jacobian.cu loops.cu memory.cu
              patches.cu setup.cu sweep.cu)
  target_compile_options(ice_cuda PRIVATE -lineinfo)
  # Only the length of a step is divided in single precision, and it need not be rounded exactly.
  set_source_files_properties(sweep.cu PROPERTIES COMPILE_OPTIONS -prec-div=false)
  # A mesh has the same bits wherever it is made.
  set_source_files_properties(setup.cu PROPERTIES COMPILE_OPTIONS -fmad=false)
else()
  add_library(ice_cuda STATIC absent.c)
endif()
target_link_libraries(ice_cuda PUBLIC ice_backend)
