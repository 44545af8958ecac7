add_library(ice_model STATIC
            bodies.c budget.c checkpoint.c conditions.c coulomb_limit.c coverage.c dates.c
            earlier_run.c equations.c fields.c fingerprint.c firn.c flotation.c follow.c formula.c
            geometry.c holds.c labels.c laws.c linkage.c loose.c mask.c problem.c processor.c
            raster_units.c raster_use.c rasters.c result.c rim.c sanity.c series.c simulation.c
            start_from.c stored_laws.c verdict.c where.c)
target_link_libraries(ice_model PUBLIC ice_deck ice_io ice_solver
                                PRIVATE ice_reference ice_cpu ice_cuda OpenMP::OpenMP_C)
