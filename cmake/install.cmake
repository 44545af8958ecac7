# What `cmake --install` and `cpack` give. The Python tools add themselves, in scripts/.

# Libraries from modules or conda are then found without their environment.
set_target_properties(icestream PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)
install(TARGETS icestream)
install(DIRECTORY inputs DESTINATION ${CMAKE_INSTALL_DATADIR}/icestream
        FILES_MATCHING PATTERN *.yaml)
install(DIRECTORY scripts/slurm DESTINATION ${CMAKE_INSTALL_DATADIR}/icestream
        USE_SOURCE_PERMISSIONS)
install(FILES LICENSE README.md TYPE DOC)
install(DIRECTORY docs TYPE DOC)

set(CPACK_GENERATOR TGZ)
set(CPACK_SYSTEM_NAME ${CMAKE_SYSTEM_NAME}-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_SOURCE_GENERATOR TGZ)
set(CPACK_SOURCE_IGNORE_FILES /\\.git "^${PROJECT_SOURCE_DIR}/build" /__pycache__/)
set(CPACK_VERBATIM_VARIABLES ON)
include(CPack)
