# cmake -S examples -B coupling -DCMAKE_PREFIX_PATH=PREFIX_OF_ICESTREAM && cmake --build coupling
cmake_minimum_required(VERSION 3.20)
project(coupling LANGUAGES C)

find_package(icestream 0.1 REQUIRED)
find_package(MPI REQUIRED COMPONENTS C)

add_executable(coupling coupling.c)
target_link_libraries(coupling PRIVATE icestream::icestream MPI::MPI_C)
