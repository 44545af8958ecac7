add_library(ice_masstransport STATIC
            transport.c)
target_link_libraries(ice_masstransport PUBLIC ice_state)
