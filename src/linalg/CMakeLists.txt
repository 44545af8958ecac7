add_library(ice_linalg STATIC
            aggregates.c cg.c cycle.c dense.c halo.c hierarchy.c matrix.c off_process.c
            operator.c patches.c system.c)
target_link_libraries(ice_linalg PUBLIC ice_backend)
