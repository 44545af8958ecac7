add_executable(icestream
               arguments.c bench.c check.c commands.c lock.c main.c run.c stop.c summary.c)
target_link_libraries(icestream PRIVATE ice_output ice_verify)
set_target_properties(icestream PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
