add_library(ice_backend STATIC host.c host_algebra.c host_loops.c)
target_link_libraries(ice_backend PUBLIC ice_domain PRIVATE OpenMP::OpenMP_C)
