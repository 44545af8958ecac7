add_library(ice_domain STATIC domain.c order.c overlap.c tiles.c)
target_link_libraries(ice_domain PUBLIC ice_mesh PRIVATE OpenMP::OpenMP_C)
