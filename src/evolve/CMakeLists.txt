add_library(ice_evolve STATIC adrift.c changes.c diagnostics.c evolution.c forcing.c record.c room.c
                              run_state.c sheet.c signature.c stream.c)
target_link_libraries(ice_evolve PUBLIC ice_model PRIVATE OpenMP::OpenMP_C)
