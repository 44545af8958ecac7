add_library(ice_solver STATIC
            newton.c pt.c)
target_link_libraries(ice_solver PUBLIC ice_linalg)
