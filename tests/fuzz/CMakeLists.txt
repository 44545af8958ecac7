# Every build compiles the targets, so that they keep up with the code. Only Clang can link them.
add_library(fuzz_files OBJECT files.c)
target_link_libraries(fuzz_files PUBLIC ice_output)

foreach(name deck expression bin outbin msh)
  if(ICESTREAM_FUZZ)
    add_executable(fuzz_${name} ${name}.c $<TARGET_OBJECTS:fuzz_files>)
    target_link_options(fuzz_${name} PRIVATE -fsanitize=fuzzer)
  else()
    add_library(fuzz_${name} OBJECT ${name}.c)
  endif()
  target_link_libraries(fuzz_${name} PRIVATE ice_output)
endforeach()

# Tracing the search for a misspelt word's nearest name would take most of a fuzzer's time.
if(ICESTREAM_FUZZ)
  set_source_files_properties(${PROJECT_SOURCE_DIR}/src/base/text.c TARGET_DIRECTORY ice_base
                              PROPERTIES COMPILE_OPTIONS -fno-sanitize=fuzzer-no-link)
endif()
