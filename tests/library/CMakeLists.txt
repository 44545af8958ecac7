# Programs that use the library as a host model would. The Python tests beside them run them.
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/tests)
set(CMAKE_BUILD_RPATH_USE_ORIGIN ON)

add_executable(library_coupling ${PROJECT_SOURCE_DIR}/examples/coupling.c)
target_link_libraries(library_coupling PRIVATE icestream::icestream MPI::MPI_C)

foreach(name contexts driver leaks threads)
  add_executable(library_${name} ${name}.c)
  target_link_libraries(library_${name} PRIVATE
                        icestream::icestream hdf5::hdf5 MPI::MPI_C OpenMP::OpenMP_C Threads::Threads m)
endforeach()

# This one stands between the library's objects and their allocator.
add_executable(library_no_memory no_memory.c)
target_link_libraries(library_no_memory PRIVATE ice_api OpenMP::OpenMP_C)
foreach(call ice_alloc ice_resize ice_duplicate)
  target_link_options(library_no_memory PRIVATE LINKER:--wrap=${call})
endforeach()
