# The public interface, and libicestream, which holds it and all that it calls.
file(GLOB sources CONFIGURE_DEPENDS *.c)
add_library(ice_api OBJECT ${sources})
target_link_libraries(ice_api PUBLIC ice_run PRIVATE MPI::MPI_C OpenMP::OpenMP_C)

add_library(icestream_shared SHARED)
add_library(icestream::icestream ALIAS icestream_shared)
target_link_libraries(icestream_shared PRIVATE ice_api)
target_include_directories(icestream_shared INTERFACE
                           $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>)

# The list hides the static CUDA runtime too. OpenMP's threads outlive a call, so their code must
# never be unloaded.
set(exports ${CMAKE_CURRENT_SOURCE_DIR}/exports.map)
target_link_options(icestream_shared PRIVATE LINKER:--version-script=${exports} LINKER:-z,nodelete)

# Before 1.0, each minor version may change the interface.
set_target_properties(icestream_shared PROPERTIES
                      OUTPUT_NAME icestream EXPORT_NAME icestream LINK_DEPENDS ${exports}
                      VERSION ${PROJECT_VERSION}
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR}
                      LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR})
