# What `cmake --install` and `cpack` give. The Python tools add themselves, in scripts/.

# Libraries from modules or conda are then found without their environment.
set_target_properties(icestream icestream_shared PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS icestream)
install(TARGETS icestream_shared EXPORT icestream INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(DIRECTORY include/ TYPE INCLUDE)

# Both packages find the library from their own place, so the installed tree can be moved.
include(CMakePackageConfigHelpers)
set(package ${CMAKE_INSTALL_LIBDIR}/cmake/icestream)
write_basic_package_version_file(package/icestream-config-version.cmake
                                 COMPATIBILITY SameMinorVersion)
install(EXPORT icestream NAMESPACE icestream:: FILE icestream-config.cmake DESTINATION ${package})
install(FILES ${PROJECT_BINARY_DIR}/package/icestream-config-version.cmake DESTINATION ${package})
file(RELATIVE_PATH include_from_lib ${CMAKE_INSTALL_FULL_LIBDIR} ${CMAKE_INSTALL_FULL_INCLUDEDIR})
configure_file(cmake/icestream.pc.in package/icestream.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/package/icestream.pc
        DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)

install(DIRECTORY inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/icestream
        FILES_MATCHING PATTERN *.yaml)
install(DIRECTORY examples scripts/slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/icestream
        USE_SOURCE_PERMISSIONS)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES /\\.git "^${PROJECT_SOURCE_DIR}/build" /__pycache__/)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
