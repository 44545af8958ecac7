add_library(ice_mesh STATIC field.c mesh.c)
target_link_libraries(ice_mesh PUBLIC ice_comm PRIVATE OpenMP::OpenMP_C)
