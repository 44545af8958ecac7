add_library(ice_ensemble STATIC csv.c dispatch.c members.c numbers.c record.c survey.c table.c)
target_link_libraries(ice_ensemble PUBLIC ice_output PRIVATE OpenMP::OpenMP_C Threads::Threads)
