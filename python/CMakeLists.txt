# The package finds libicestream.so in its own folder.
if(SKBUILD)
  # What a wheel has beside python/icestream. It can hold no links, so the library gets one name.
  set_property(TARGET icestream_shared PROPERTY VERSION)
  set_property(TARGET icestream_shared PROPERTY SOVERSION)
  install(TARGETS icestream_shared DESTINATION icestream COMPONENT wheel)
  install(TARGETS icestream DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT wheel)
  install(DIRECTORY ../inputs DESTINATION ${SKBUILD_DATA_DIR}/share/icestream COMPONENT wheel
          FILES_MATCHING PATTERN *.yaml PATTERN regression EXCLUDE)
else()
  set(home ${CMAKE_INSTALL_FULL_DATADIR}/icestream/python/icestream)
  file(RELATIVE_PATH library ${home} ${CMAKE_INSTALL_FULL_LIBDIR}/libicestream.so)
  file(MAKE_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR}/icestream)
  file(CREATE_LINK ${library} ${CMAKE_CURRENT_BINARY_DIR}/icestream/libicestream.so SYMBOLIC)
  install(DIRECTORY icestream ${CMAKE_CURRENT_BINARY_DIR}/icestream
          DESTINATION ${CMAKE_INSTALL_DATADIR}/icestream/python PATTERN __pycache__ EXCLUDE)
endif()
