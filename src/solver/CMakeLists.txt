add_library(ice_solver STATIC
            aggregates.c cycle.c dense.c gradients.c halo.c hierarchy.c matrix.c multilevel.c pt.c
            strays.c system.c)
target_link_libraries(ice_solver PUBLIC ice_backend)
