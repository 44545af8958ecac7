add_library(ice_reference STATIC reference.c)
target_link_libraries(ice_reference PUBLIC ice_backend)
