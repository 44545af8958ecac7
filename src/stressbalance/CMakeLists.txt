add_library(ice_stressbalance STATIC
            convergence.c coulomb_limit.c stress_balance.c)
target_link_libraries(ice_stressbalance PUBLIC ice_icebergs ice_solver PRIVATE OpenMP::OpenMP_C)
