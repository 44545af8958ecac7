add_library(ice_model STATIC
            iceberg_removal.c model.c)
target_link_libraries(ice_model PUBLIC ice_masstransport)
