add_library(ice_masstransport STATIC
            extent.c transport.c)
target_link_libraries(ice_masstransport PUBLIC ice_forcing ice_stressbalance PRIVATE OpenMP::OpenMP_C)
