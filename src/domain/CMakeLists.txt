add_library(ice_domain STATIC domain.c)
target_link_libraries(ice_domain PUBLIC ice_mesh)
