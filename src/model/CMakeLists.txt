add_library(ice_model STATIC
            equations.c interval.c model.c pace.c shear.c snapshot.c step.c stepping.c)
target_link_libraries(ice_model PUBLIC ice_forcing ice_front ice_inversion)
