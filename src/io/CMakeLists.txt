add_library(ice_io STATIC
            calendar.c compare.c compare_fields.c compare_totals.c dataset.c dataset_hdf5.c draft.c
            earlier_result.c format.c gmsh_cursor.c gmsh_file.c gmsh_read.c hdf5_define.c
            hdf5_file.c hdf5_read.c hdf5_steps.c hdf5_variable.c hdf5_write.c history.c input.c
            inventory.c issm_file.c issm_read.c issm_settings.c issm_transient.c layout.c mapping.c
            outbin_read.c outbin_steps.c outbin_write.c output.c packing.c periods.c projection.c
            raster.c raster_axes.c raster_gaps.c raster_sample.c restart.c result_file.c
            stated_sign.c stated_unit.c steps.c time_axis.c time_marks.c)
target_link_libraries(ice_io PUBLIC ice_mesh hdf5::hdf5_hl hdf5::hdf5 MPI::MPI_C
                             PRIVATE OpenMP::OpenMP_C)

if(NETCDF_FOUND)
  target_sources(ice_io PRIVATE classic_length.c dataset_classic.c)
  target_compile_definitions(ice_io PRIVATE ICESTREAM_NETCDF)
  target_link_libraries(ice_io PRIVATE PkgConfig::NETCDF)
  # Debian's netcdf-mpi.pc names the folder of the serial headers, which may be absent.
  target_include_directories(ice_io SYSTEM PRIVATE ${NETCDF_PREFIX}/include)
endif()
