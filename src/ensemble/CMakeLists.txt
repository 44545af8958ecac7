add_library(ice_ensemble STATIC csv.c decimal.c dispatch.c members.c record.c survey.c)
target_link_libraries(ice_ensemble PUBLIC ice_output PRIVATE OpenMP::OpenMP_C Threads::Threads)
