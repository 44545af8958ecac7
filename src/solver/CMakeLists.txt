add_library(ice_solver STATIC pt.c system.c)
target_link_libraries(ice_solver PUBLIC ice_backend)
