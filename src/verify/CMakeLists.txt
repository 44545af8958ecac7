add_library(ice_verify STATIC case.c cases.c front_error.c measure.c verify.c)
target_link_libraries(ice_verify PUBLIC ice_output)
