#include "io/cf/projection.h"

#include "base/text.h"

#include <ctype.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { FAMILY, POLE, MERIDIAN, PARALLEL, EASTING, NORTHING };

/* NaN where a file does not say. Angles are in degrees. */
typedef struct {
  double at[ICE_PROJECTION_PARAMETERS];
} parameters;

enum { STEREOGRAPHIC, MERCATOR };
static const struct {
  const char *in_cf, *in_proj;
} families[] = {[STEREOGRAPHIC] = {"stereographic", "+proj=stere"},
                [MERCATOR] = {"transverse_mercator", "+proj=tmerc"},
                {"lambert_azimuthal_equal_area", "+proj=laea"},
                {"lambert_conformal_conic", "+proj=lcc"},
                {"albers_conical_equal_area", "+proj=aea"}};

static const parameters UNKNOWN = {{NAN, NAN, NAN, NAN, NAN, NAN}};

static ice_attributes attributes_beside(const ice_dataset *dataset, const char *name) {
  ice_dataset mapping;
  if (!*name || !ice_dataset_open_beside(&mapping, dataset, name)) return (ice_attributes){0};
  const ice_attributes attributes = mapping.attributes;
  mapping.attributes = (ice_attributes){0};
  ice_dataset_close(&mapping);
  return attributes;
}

ice_attributes ice_grid_mapping_of(const ice_dataset *dataset) {
  const char *stated = ice_dataset_text(dataset, "grid_mapping");
  char *name = ice_text_format("%.*s", (int)strcspn(stated, ": "), stated); /* "crs: x y" too */
  const ice_attributes mapping = attributes_beside(dataset, name);
  free(name);
  return mapping;
}

static ice_attributes about_projection(const ice_attributes *all) {
  ice_attributes found = {0};
  for (const ice_attribute *a = all->items; a < all->items + all->count; a++) {
    if (!ice_name_matches(a->name, "proj|projection|crs|crs_wkt|spatial_ref|*proj4*|*epsg*"))
      continue;
    if (a->text)
      ice_attributes_add_text(&found, a->name, a->text);
    else
      ice_attributes_add_numbers(&found, a->name, a->numbers, a->n_numbers);
  }
  return found;
}

/* Global attributes come last, as they outlive a reprojection. */
ice_attributes ice_projection_of(const ice_dataset *dataset) {
  static const char *const usual[] = {"crs", "mapping", "spatial_ref", "polar_stereographic"};
  ice_attributes mapping = ice_grid_mapping_of(dataset);
  for (int i = 0; i < ICE_COUNT(usual) && mapping.count == 0; i++)
    mapping = attributes_beside(dataset, usual[i]);
  if (mapping.count == 0) mapping = about_projection(&dataset->attributes);
  if (mapping.count > 0) return mapping;
  ice_attributes global = dataset->read_global_attributes(dataset);
  mapping = about_projection(&global);
  ice_attributes_free(&global);
  return mapping;
}

/* Files disagree on the sign of the parallel, and some give it as the latitude of the origin. So
 * the origin tells the pole if it can. */
static void set_latitudes(parameters *found, double origin, double parallel) {
  const bool is_polar =
      fabs(origin) == 90 || (found->at[FAMILY] == STEREOGRAPHIC && !isnan(parallel));
  const double latitude = fabs(origin) > 0 ? origin : parallel;
  if (!is_polar) return;
  found->at[POLE] = latitude < 0 ? -90 : 90;
  if (fabs(parallel) < 90) found->at[PARALLEL] = fabs(parallel);
}

static parameters utm(double zone, bool is_south) {
  return (parameters){{MERCATOR, NAN, 6 * zone - 183, NAN, 5e5, is_south ? 1e7 : 0}};
}

static parameters from_cf(const ice_attributes *mapping) {
  static const char *const meridians[] = {"longitude_of_projection_origin",
                                          "longitude_of_central_meridian",
                                          "straight_vertical_longitude_from_pole"};
  parameters found = UNKNOWN;
  for (int i = 0; i < ICE_COUNT(families); i++)
    if (strcasestr(ice_attributes_text(mapping, "grid_mapping_name"), families[i].in_cf))
      found.at[FAMILY] = i;
  for (int i = 0; i < ICE_COUNT(meridians); i++)
    found.at[MERIDIAN] = ice_attributes_number(mapping, meridians[i], 0, found.at[MERIDIAN]);
  set_latitudes(&found, ice_attributes_number(mapping, "latitude_of_projection_origin", 0, NAN),
                ice_attributes_number(mapping, "standard_parallel", 0, NAN));
  found.at[EASTING] = ice_attributes_number(mapping, "false_easting", 0, NAN);
  found.at[NORTHING] = ice_attributes_number(mapping, "false_northing", 0, NAN);
  return found;
}

static double number_after(const char *text, const char *label) {
  const char *at = strstr(text, label);
  char *end = NULL;
  const double number = at ? strtod(at + strlen(label), &end) : NAN;
  return at && end > at + strlen(label) ? number : NAN;
}

static parameters from_proj(const char *text) {
  if (strstr(text, "+proj=utm")) return utm(number_after(text, "+zone="), strstr(text, "+south"));
  parameters found = UNKNOWN;
  for (int i = 0; i < ICE_COUNT(families); i++)
    if (strstr(text, families[i].in_proj)) found.at[FAMILY] = i;
  found.at[MERIDIAN] = number_after(text, "+lon_0=");
  set_latitudes(&found, number_after(text, "+lat_0="), number_after(text, "+lat_ts="));
  return found;
}

static double wkt_parameter(const char *text, const char *const *names) {
  double number = NAN;
  for (; *names && isnan(number); names++) {
    char *label = ice_text_format("[\"%s\",", *names);
    number = number_after(text, label);
    free(label);
  }
  return number;
}

/* Well-known text in the dialects of GDAL, Esri and ISO, which differ in case and in spaces. */
static parameters from_wkt(const char *stated) {
  static const char *const meridians[] = {"centralmeridian", "longitudeoforigin",
                                          "longitudeofnaturalorigin", "longitudeofcenter", NULL};
  static const char *const origins[] = {"latitudeoforigin", "latitudeofnaturalorigin",
                                        "latitudeofcenter", NULL};
  static const char *const parallels[] = {"standardparallel1", "latitudeofstandardparallel", NULL};
  char *text = ice_text_copy(stated), *end = text;
  for (; *stated; stated++)
    if (!isspace((unsigned char)*stated) && *stated != '_')
      *end++ = (char)tolower((unsigned char)*stated);
  *end = 0;
  parameters found = UNKNOWN;
  const bool is_polar = strstr(text, "[\"polarstereographic");
  if (is_polar || strstr(text, "projection[\"stereographic")) found.at[FAMILY] = STEREOGRAPHIC;
  if (strstr(text, "[\"transversemercator\"")) found.at[FAMILY] = MERCATOR;
  found.at[MERIDIAN] = wkt_parameter(text, meridians);
  const double origin = wkt_parameter(text, origins), parallel = wkt_parameter(text, parallels);
  set_latitudes(&found, origin, is_polar && isnan(parallel) ? origin : parallel);
  free(text);
  return found;
}

/* The grids that ice is usually mapped on. */
static parameters from_epsg(double code) {
  static const struct {
    int code;
    double pole, meridian, parallel;
  } polar[] = {{3031, -90, 0, 71},  {3412, -90, 0, 70},  {3976, -90, 0, 70},
               {3411, 90, -45, 70}, {3413, 90, -45, 70}, {3995, 90, 0, 71}};
  for (int i = 0; i < ICE_COUNT(polar); i++)
    if (code == polar[i].code)
      return (parameters){
          {STEREOGRAPHIC, polar[i].pole, polar[i].meridian, polar[i].parallel, 0, 0}};
  const double series = floor(code / 100), zone = fmod(code, 100);
  return (series == 326 || series == 327) && zone >= 1 && zone <= 60 ? utm(zone, series == 327)
                                                                     : UNKNOWN;
}

/* In well-known text, the code of the whole comes last. */
static double epsg_code(const ice_attribute *attribute) {
  const char *last = strcasestr(attribute->name, "epsg") ? attribute->text : NULL;
  if (strcasestr(attribute->name, "epsg") && attribute->n_numbers) return attribute->numbers[0];
  for (const char *at = attribute->text; at && (at = strcasestr(at, "epsg")); at++) last = at;
  return last ? strtod(last + strcspn(last, "0123456789"), NULL) : NAN;
}

static void complete(parameters *found, parameters more) {
  for (int i = 0; i < ICE_PROJECTION_PARAMETERS; i++)
    if (isnan(found->at[i])) found->at[i] = more.at[i];
}

static parameters parameters_of(const ice_attributes *mapping) {
  parameters found = from_cf(mapping);
  for (const ice_attribute *a = mapping->items; a < mapping->items + mapping->count; a++) {
    if (a->text) complete(&found, from_proj(a->text));
    complete(&found, from_epsg(epsg_code(a)));
    if (a->text) complete(&found, from_wkt(a->text));
  }
  return found;
}

/* A false origin is in the unit of the coordinates, which may be kilometres. */
static bool agree(int parameter, double a, double b) {
  const double within = 0.01;
  if (parameter == MERIDIAN) return fabs(remainder(a - b, 360)) < within;
  if (parameter < EASTING) return fabs(a - b) < within;
  return fabs(a - b) < 1 || fabs(1000 * a - b) < 1 || fabs(a - 1000 * b) < 1;
}

static ice_figure spell(int parameter, double value) {
  ice_figure figure = ice_exact(value);
  if (parameter == FAMILY) strncpy(figure.text, families[(int)value].in_cf, sizeof figure.text - 1);
  return figure;
}

ice_status ice_projection_add(ice_known_projection *known, const ice_attributes *mapping,
                              const char *path, ice_error *err) {
  static const char *const names[] = {"kind",          "pole",          "central meridian",
                                      "true latitude", "false easting", "false northing"};
  const parameters found = parameters_of(mapping);
  for (int i = 0; i < ICE_PROJECTION_PARAMETERS; i++) {
    if (isnan(found.at[i])) continue;
    if (!known->path[i]) {
      known->path[i] = path;
      known->value[i] = found.at[i];
    }
    if (!agree(i, found.at[i], known->value[i]))
      return ice_fail(err, ICE_BAD_INPUT,
                      "%s: the %s of its map projection is %s, but in %s it is %s; reproject one "
                      "with gdalwarp -t_srs, or correct its grid mapping if that is wrong",
                      path, names[i], spell(i, found.at[i]).text, known->path[i],
                      spell(i, known->value[i]).text);
  }
  return err->status;
}
