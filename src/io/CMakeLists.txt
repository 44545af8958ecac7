add_library(ice_io STATIC
  format.c hdf5_file.c hdf5_read.c hdf5_variable.c input.c issm_file.c issm_read.c issm_settings.c
  mapping.c)
target_link_libraries(ice_io PUBLIC ice_mesh hdf5::hdf5_hl hdf5::hdf5 MPI::MPI_C)
