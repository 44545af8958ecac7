add_library(ice_front STATIC
            tracking.c)
target_link_libraries(ice_front PUBLIC ice_masstransport)
