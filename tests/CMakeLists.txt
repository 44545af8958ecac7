add_subdirectory(fuzz)
add_subdirectory(library)

pkg_check_modules(CMOCKA IMPORTED_TARGET cmocka)
if(NOT CMOCKA_FOUND)
  message(STATUS "cmocka was not found, so the tests are left out; scripts/test.sh installs it")
  return()
endif()

# unit/FOLDER_NAME.c tests the code of src/FOLDER. A test that exits with 77 has skipped itself.
file(GLOB unit_tests CONFIGURE_DEPENDS unit/*.c)
foreach(source ${unit_tests})
  get_filename_component(name ${source} NAME_WE)
  add_executable(${name} ${source})
  target_link_libraries(${name} PRIVATE ice_launch ice_verify PkgConfig::CMOCKA OpenMP::OpenMP_C)
  add_test(NAME ${name} COMMAND ${name})
  set_tests_properties(${name} PROPERTIES SKIP_RETURN_CODE 77)
endforeach()

target_link_libraries(api_model PRIVATE ice_api)

# This test stands between the back end and these calls of CUDA.
foreach(call cudaDeviceGetAttribute cudaMemPoolCreate cudaMemcpyAsync cudaStreamSynchronize)
  target_link_options(model_cuda_driver PRIVATE LINKER:--wrap=${call})
endforeach()
