/* The fields. Each entry makes an ice_field_id, a deck key, and a variable of expressions and
 * files. Checkpoints depend on their order, so a new one goes last.
 *
 * Whoever includes this defines ICE_FIELD(id, the members of ice_field_info in mesh/field.h). */
ICE_FIELD(ICE_FIELD_BED, "bed", "geometry.bed", ICE_UNIT_LENGTH, ICE_FINITE, ICE_AT_NODES,
          "elevation of the bed", "bedrock_altitude")
ICE_FIELD(ICE_FIELD_THICKNESS, "thickness", "geometry.thickness", ICE_UNIT_LENGTH, ICE_NOT_NEGATIVE,
          ICE_AT_NODES, "ice thickness", "land_ice_thickness", .allows_auto = true)
ICE_FIELD(ICE_FIELD_BASE, "base", "geometry.base", ICE_UNIT_LENGTH, ICE_FINITE, ICE_AT_NODES,
          "elevation of the ice base", .allows_auto = true)
ICE_FIELD(ICE_FIELD_SURFACE, "surface", "geometry.surface", ICE_UNIT_LENGTH, ICE_FINITE,
          ICE_AT_NODES, "elevation of the ice surface", "surface_altitude", .allows_auto = true)
ICE_FIELD(ICE_FIELD_SEA_LEVEL, "sea_level", "geometry.sea_level", ICE_UNIT_LENGTH, ICE_FINITE,
          ICE_AT_NODES, "elevation of the sea surface")
ICE_FIELD(ICE_FIELD_ICE_LEVELSET, "ice_levelset", "geometry.ice_levelset", ICE_UNIT_LEVELSET,
          ICE_FINITE, ICE_AT_NODES, "negative where there is ice", .allows_auto = true)
ICE_FIELD(ICE_FIELD_OCEAN_LEVELSET, "ocean_levelset", "geometry.ocean_levelset", ICE_UNIT_LEVELSET,
          ICE_FINITE, ICE_AT_NODES, "positive where the ice is grounded", .allows_auto = true)
ICE_FIELD(ICE_FIELD_GLEN_HARDNESS, "hardness", "rheology.hardness", ICE_UNIT_HARDNESS, ICE_POSITIVE,
          ICE_ABSENT, "hardness B of Glen's law")
ICE_FIELD(ICE_FIELD_GLEN_EXPONENT, "glen_exponent", "rheology.glen_exponent", ICE_UNIT_PURE_NUMBER,
          ICE_POSITIVE, ICE_AT_FACES, "exponent n of Glen's law", .preset = "3")
ICE_FIELD(ICE_FIELD_FRICTION_COEFFICIENT, "friction_coefficient", "friction.coefficient",
          ICE_UNIT_LAW_CONSTANT, ICE_NOT_NEGATIVE, ICE_ABSENT, "coefficient c of the friction law",
          .allows_auto = true)
ICE_FIELD(ICE_FIELD_FRICTION_EXPONENT, "friction_exponent", "friction.exponent",
          ICE_UNIT_PURE_NUMBER, ICE_POSITIVE, ICE_AT_FACES, "exponent m of the friction law",
          .preset = "3")
ICE_FIELD(ICE_FIELD_PRESSURE_EXPONENT, "friction_pressure_exponent", "friction.pressure_exponent",
          ICE_UNIT_PURE_NUMBER, ICE_NOT_NEGATIVE, ICE_AT_FACES,
          "exponent r of the effective pressure", .preset = "1")
ICE_FIELD(ICE_FIELD_COULOMB, "friction_coulomb", "friction.coulomb", ICE_UNIT_PURE_NUMBER,
          ICE_NOT_NEGATIVE, ICE_ABSENT, "Coulomb friction coefficient f", .allows_auto = true)
ICE_FIELD(ICE_FIELD_THRESHOLD_SPEED, "friction_threshold_speed", "friction.threshold_speed",
          ICE_UNIT_SPEED, ICE_POSITIVE, ICE_ABSENT, "speed u0 at which drag levels off")
ICE_FIELD(ICE_FIELD_THRESHOLD_FACTOR, "friction_threshold_factor", "friction.threshold_factor",
          ICE_UNIT_LAW_CONSTANT, ICE_NOT_NEGATIVE, ICE_ABSENT,
          "factor K of the speed at which drag levels off")
ICE_FIELD(ICE_FIELD_EFFECTIVE_PRESSURE, "effective_pressure", "friction.effective_pressure",
          ICE_UNIT_PRESSURE, ICE_FINITE, ICE_ABSENT, "prescribed effective pressure")
ICE_FIELD(ICE_FIELD_SURFACE_MASS_BALANCE, "surface_mass_balance", "forcing.surface_mass_balance",
          ICE_UNIT_MASS_BALANCE, ICE_FINITE, ICE_AT_NODES, "ice gained at the surface",
          "land_ice_surface_specific_mass_balance_rate")
ICE_FIELD(ICE_FIELD_BASAL_MELT, "basal_melt", "forcing.basal_melt", ICE_UNIT_MASS_BALANCE,
          ICE_FINITE, ICE_AT_NODES, "ice lost at the base where it floats")
ICE_FIELD(ICE_FIELD_GROUNDED_MELT, "grounded_melt", "forcing.grounded_melt", ICE_UNIT_MASS_BALANCE,
          ICE_FINITE, ICE_AT_NODES, "ice lost at the base where it is grounded")
ICE_FIELD(ICE_FIELD_FIXED_VX, "fixed_vx", "fixed.vx", ICE_UNIT_SPEED, ICE_FINITE_OR_NAN,
          ICE_AT_NODES, "prescribed x velocity, NaN where free")
ICE_FIELD(ICE_FIELD_FIXED_VY, "fixed_vy", "fixed.vy", ICE_UNIT_SPEED, ICE_FINITE_OR_NAN,
          ICE_AT_NODES, "prescribed y velocity, NaN where free")
ICE_FIELD(ICE_FIELD_FIXED_THICKNESS, "fixed_thickness", "fixed.thickness", ICE_UNIT_LENGTH,
          ICE_NOT_NEGATIVE_OR_NAN, ICE_AT_NODES, "prescribed thickness, NaN where it evolves")
ICE_FIELD(ICE_FIELD_VX, "vx", "initial.vx", ICE_UNIT_SPEED, ICE_FINITE, ICE_AT_NODES, "x velocity",
          "land_ice_vertical_mean_x_velocity")
ICE_FIELD(ICE_FIELD_VY, "vy", "initial.vy", ICE_UNIT_SPEED, ICE_FINITE, ICE_AT_NODES, "y velocity",
          "land_ice_vertical_mean_y_velocity")
ICE_FIELD(ICE_FIELD_FRONTAL_MELT, "frontal_melt", "forcing.frontal_melt", ICE_UNIT_SPEED,
          ICE_NOT_NEGATIVE, ICE_AT_NODES, "retreat of a marine front by melt")
ICE_FIELD(ICE_FIELD_CALVING_RATE, "calving_rate", "calving.rate", ICE_UNIT_SPEED, ICE_FINITE,
          ICE_AT_NODES, "retreat of a marine front by calving, besides that of the law")
ICE_FIELD(ICE_FIELD_MAX_STRESS, "calving_max_stress", "calving.max_stress", ICE_UNIT_PRESSURE,
          ICE_POSITIVE, ICE_AT_NODES, "tensile stress at which calving matches the speed")
ICE_FIELD(ICE_FIELD_MAX_STRESS_AFLOAT, "calving_max_stress_afloat", "calving.max_stress_afloat",
          ICE_UNIT_PRESSURE, ICE_POSITIVE, ICE_AT_NODES,
          "same stress for floating ice, if it differs")
ICE_FIELD(ICE_FIELD_EIGEN_FACTOR, "calving_eigen_factor", "calving.eigen_factor",
          ICE_UNIT_LENGTH_TIME, ICE_NOT_NEGATIVE, ICE_AT_NODES, "factor K of eigencalving")
/* Constants of laws that give a rate go above, and those of criteria below. */
ICE_FIELD(ICE_FIELD_CREVASSE_WATER, "calving_water_depth", "calving.water_depth", ICE_UNIT_LENGTH,
          ICE_NOT_NEGATIVE, ICE_AT_NODES, "depth of the water in surface crevasses")
ICE_FIELD(ICE_FIELD_CREVASSE_FRACTION, "calving_crevasse_fraction", "calving.crevasse_fraction",
          ICE_UNIT_PURE_NUMBER, ICE_POSITIVE, ICE_AT_NODES,
          "share of the thickness that crevasses must cross")
ICE_FIELD(ICE_FIELD_CALVING_THICKNESS, "calving_min_thickness", "calving.min_thickness",
          ICE_UNIT_LENGTH, ICE_NOT_NEGATIVE, ICE_AT_NODES,
          "thickness under which marine ice calves")
ICE_FIELD(ICE_FIELD_FLOTATION_FRACTION, "calving_flotation_fraction", "calving.flotation_fraction",
          ICE_UNIT_PURE_NUMBER, ICE_FINITE, ICE_AT_NODES,
          "share by which ice must exceed its flotation thickness not to calve")
ICE_FIELD(ICE_FIELD_CALVING_MASK, "calving_mask", "calving.mask", ICE_UNIT_LEVELSET, ICE_FINITE,
          ICE_AT_NODES, "positive where marine ice calves")
ICE_FIELD(ICE_FIELD_OBSERVED_VX, "observed_vx", "inversion.vx", ICE_UNIT_SPEED, ICE_FINITE_OR_NAN,
          ICE_AT_NODES, "observed x velocity, NaN where unknown")
ICE_FIELD(ICE_FIELD_OBSERVED_VY, "observed_vy", "inversion.vy", ICE_UNIT_SPEED, ICE_FINITE_OR_NAN,
          ICE_AT_NODES, "observed y velocity, NaN where unknown")
ICE_FIELD(ICE_FIELD_OBSERVED_ERROR, "observed_error", "inversion.error", ICE_UNIT_SPEED,
          ICE_NOT_NEGATIVE_OR_NAN, ICE_AT_NODES,
          "standard error of each observed component, 0 where it is not given")
ICE_FIELD(ICE_FIELD_SHEAR_ENHANCEMENT, "shear_enhancement", "rheology.shear_enhancement",
          ICE_UNIT_PURE_NUMBER, ICE_POSITIVE, ICE_ABSENT,
          "factor on the speed of vertical shear, 1 if it is not given")
ICE_FIELD(ICE_FIELD_FROZEN, "friction_frozen", "friction.frozen", ICE_UNIT_PURE_NUMBER, ICE_FINITE,
          ICE_ABSENT, "mark of a frozen bed, which is over 0.5 where ice cannot slide")
#undef ICE_FIELD
