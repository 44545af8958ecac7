add_library(ice_inversion STATIC
            adjoint.c cost.c direction.c first_guess.c gauss_newton.c inversion.c prior.c review.c)
target_link_libraries(ice_inversion PUBLIC ice_stressbalance)
