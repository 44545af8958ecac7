add_library(ice_base STATIC
            attributes.c clock.c error.c file_lock.c log.c memory.c memory_guard.c memory_limits.c names.c series.c sort.c text.c units.c)
target_link_libraries(ice_base PUBLIC m PRIVATE Threads::Threads OpenMP::OpenMP_C)
