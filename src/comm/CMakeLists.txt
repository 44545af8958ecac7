add_library(ice_comm STATIC comm.c join.c route.c slab.c)
target_link_libraries(ice_comm PUBLIC ice_base PRIVATE MPI::MPI_C OpenMP::OpenMP_C)
