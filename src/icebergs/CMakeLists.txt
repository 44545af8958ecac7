add_library(ice_icebergs STATIC
            bodies.c icebergs.c linkage.c rigid_constraints.c)
target_link_libraries(ice_icebergs PUBLIC ice_state PRIVATE OpenMP::OpenMP_C)
