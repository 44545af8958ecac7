add_library(ice_partition STATIC order.c plan.c subdomain.c tiles.c)
target_link_libraries(ice_partition PUBLIC ice_linalg PRIVATE OpenMP::OpenMP_C)
