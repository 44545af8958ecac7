add_library(ice_launch STATIC launch.c)
target_link_libraries(ice_launch PUBLIC ice_comm PRIVATE MPI::MPI_C OpenMP::OpenMP_C)

add_executable(icestream
               arguments.c bench.c check.c commands.c lock.c main.c run.c stop.c summary.c terminal.c)
target_link_libraries(icestream PRIVATE ice_launch ice_output ice_verify)
set_target_properties(icestream PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
