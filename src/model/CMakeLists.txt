add_library(ice_model STATIC
            model.c stepping.c)
target_link_libraries(ice_model PUBLIC ice_forcing ice_masstransport ice_stressbalance)
