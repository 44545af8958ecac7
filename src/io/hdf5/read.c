#include "io/hdf5/read.h"
#include "base/memory.h"
#include "base/text.h"
#include "io/hdf5/variable.h"
#include "mesh/check.h"

#include <math.h>
#include <string.h>

/* Collective. Close the file even after a failure. */
static ice_status open_mesh(ice_hdf5_file *file, const ice_comm *comm, const char *path,
                            double year, ice_mesh_header *header, ice_error *err) {
  if (!ice_hdf5_open(file, path, year, err) &&
      !ice_hdf5_count(file, &header->n_nodes, &header->n_faces, err))
    ice_mesh_check_counts(comm, path, header->n_nodes, header->n_faces, err);
  return ice_agree(comm, err);
}

static void count_fields(const ice_hdf5_file *file, ice_mesh_header *header, ice_error *err) {
  for (int id = 0; id < ICE_FIELDS; id++) {
    const ice_field_info *info = &ice_field_table[id];
    if (!ice_hdf5_has(file, info->name)) continue;
    ice_variable variable;
    ice_variable_open(&variable, file, info->name, err);
    const ice_location location =
        ice_variable_locate(&variable, header->n_nodes, header->n_faces, info->needed_at, err);
    header->n_node_fields += location == ICE_AT_NODES;
    header->n_face_fields += location == ICE_AT_FACES;
    ice_variable_close(&variable);
  }
}

/* The first guess is left out, since it changes no answer. */
static void find_misspellings(const ice_hdf5_file *file, ice_mesh_header *header) {
  char *name = NULL;
  for (int64_t i = 0; (name = ice_hdf5_member(file, ".", i)); i++) {
    for (ice_field_id id = 0; id < ICE_FIELDS && ice_field_named(name) == ICE_FIELDS; id++) {
      const char *field = ice_field_table[id].name;
      if (id != ICE_FIELD_VX && id != ICE_FIELD_VY && ice_text_distance(name, field) <= 1 &&
          !ice_hdf5_has(file, field) && !ice_hdf5_is_dimension(file, name))
        snprintf(header->slips[id].text, sizeof header->slips[id].text, "%s", name);
    }
    free(name);
  }
}

/* Version 0.1.0 left no attribute, but gave a field that changed a value for each step. */
static ice_forced_by read_forced_by(const ice_hdf5_file *file, ice_field_id id) {
  const char *name = ice_field_table[id].name;
  if (ice_field_is_state(id) || !ice_hdf5_has(file, name)) return ICE_NOT_FORCED;
  const hid_t dataset = ice_hdf5_open_dataset(file, name, &(ice_error){0});
  const bool has_steps =
      ice_hdf5_is_over_steps(file, dataset) || H5Lexists(file->id, name, H5P_DEFAULT) <= 0;
  char *word = ice_hdf5_get_text(dataset, "forced_by");
  ice_forced_by found = has_steps ? ICE_FORCED_BY_DECK : ICE_NOT_FORCED;
  for (ice_forced_by way = ICE_FORCED_BY_DECK; word && way < ICE_WAYS_OF_FORCING; way++)
    if (strcmp(word, ice_forced_by_word(way)) == 0) found = way;
  free(word);
  H5Dclose(dataset);
  return found;
}

/* xarray drops a file's groups when it saves one, and its attributes in a mean. */
static void check_whole(const ice_hdf5_file *file, const char *deck, ice_error *err) {
  if (!deck && ice_hdf5_has(file, "is_ice") && ice_hdf5_has(file, "viscosity"))
    ice_fail(
        err, ICE_BAD_INPUT,
        "%s: this was a result, but has lost the attribute 'deck' with its laws, as in a mean by "
        "xarray; drop its variable is_ice to use it as a bare mesh, and give the laws in a deck",
        file->path);
  static const char *const varying[] = {"base", "surface", "viscosity", "is_ice"};
  if (!file->n_done || !deck || !strstr(deck, "\n  fields: [")) return;
  for (int i = 0; i < ICE_COUNT(varying); i++)
    if (!ice_hdf5_has(file, varying[i]))
      ice_fail(
          err, ICE_BAD_INPUT,
          "%s: the groups with the fields that output.fields left out are gone, as happens when "
          "xarray saves a result; use the file that icestream wrote, or this one as start_from",
          file->path);
}

static void read_own_run(const ice_hdf5_file *file, ice_mesh_header *header, ice_error *err) {
  if (H5Aexists(file->id, "format_version") <= 0 || !ice_hdf5_has(file, "year")) return;
  header->has_fit = H5Aexists(file->id, "inversion_steps") > 0;
  header->is_unfinished = ice_hdf5_is_unfinished(file);
  ice_variable years;
  if (!ice_variable_open(&years, file, "year", err) && years.length > 0) {
    ice_variable_read_raw(&years, 0, 1, &header->first_year, err);
    ice_variable_read_raw(&years, years.length - 1, 1, &header->last_year, err);
  }
  ice_variable_close(&years);
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) header->forced_by[id] = read_forced_by(file, id);
  char *folder = ice_hdf5_get_text(file->id, "run_folder");
  snprintf(header->run_folder, sizeof header->run_folder, "%s", folder ? folder : "");
  free(folder);
}

ice_status ice_hdf5_read_header(const ice_comm *comm, const char *path, ice_mesh_header *header,
                                ice_error *err) {
  const double any_year = 1; /* no values are read */
  ice_hdf5_file file;
  if (!open_mesh(&file, comm, path, any_year, header, err)) {
    count_fields(&file, header, err);
    find_misspellings(&file, header);
    read_own_run(&file, header, err);
    header->deck = ice_hdf5_get_text(file.id, "deck");
    check_whole(&file, header->deck, err);
  }
  ice_hdf5_close(&file);
  return ice_agree(comm, err);
}

static void read_boundary(const ice_hdf5_file *file, const char *name, double start_index,
                          ice_mesh *mesh, ice_error *err) {
  char *place = ice_text_format("boundaries/%s", name);
  ice_variable table = {0};
  if (!ice_hdf5_is_dimension(file, place) && !ice_table_open(&table, file, place, 2, err)) {
    if (table.length > 3 * mesh->faces.total)
      ice_fail(err, ICE_BAD_INPUT, "%s: %s has more edges than the whole mesh; list each one once",
               file->path, place);
    else
      ice_table_read(&table, start_index, mesh->nodes.total, 0, table.length,
                     (ice_global *)ice_mesh_add_boundary(mesh, name, table.length)->edges, err);
  }
  ice_variable_close(&table);
  free(place);
}

typedef struct {
  const ice_hdf5_file *file;
  double start_index;
  ice_mesh *mesh;
  ice_error *err;
  size_t shortage;
} boundary_reader;

static herr_t visit_boundary(hid_t group, const char *name, const H5L_info_t *link, void *context) {
  (void)group, (void)link;
  boundary_reader *in = context;
  ICE_NOTING_SHORTAGE(&in->shortage,
                      read_boundary(in->file, name, in->start_index, in->mesh, in->err));
  return in->err->status || in->shortage;
}

/* The boundaries count from where the triangles do, unless they say otherwise. */
static void read_connectivity(const ice_hdf5_file *file, ice_mesh *mesh, ice_error *err) {
  ice_variable table;
  ice_table_open(&table, file, "triangles", 3, err);
  ice_table_read(&table, 0, mesh->nodes.total, mesh->faces.first, mesh->faces.count,
                 (ice_global *)mesh->triangles, err);
  const double start_index = ice_hdf5_get_number(table.data.variable, "start_index", 0);
  ice_variable_close(&table);
  H5G_info_t group = {0};
  H5Gget_info_by_name(file->id, "boundaries", &group, H5P_DEFAULT);
  ice_mesh_check_boundary_count(file->path, (int64_t)group.nlinks, err);
  /* In the order in which they were made, if the file keeps that. */
  static const H5_index_t orders[] = {H5_INDEX_CRT_ORDER, H5_INDEX_NAME};
  boundary_reader in = {file, start_index, mesh, err, 0};
  for (int i = 0; i < ICE_COUNT(orders) && !err->status && !mesh->n_boundaries; i++) {
    H5Literate_by_name(file->id, "boundaries", orders[i], H5_ITER_INC, NULL, visit_boundary, &in,
                       H5P_DEFAULT);
    if (in.shortage) ice_memory_run_out(in.shortage);
  }
}

static void read_projection(const ice_hdf5_file *file, ice_mesh *mesh) {
  const hid_t crs = H5Dopen2(file->id, "crs", H5P_DEFAULT);
  if (crs < 0) return;
  mesh->projection = ice_hdf5_get_all(crs);
  H5Dclose(crs);
}

/* Collective. */
static ice_status read_field(const ice_hdf5_file *file, ice_variable_source source,
                             double ice_density, ice_mesh *mesh, ice_field_id id, ice_error *err) {
  const ice_field_info *info = &ice_field_table[id];
  ice_variable variable;
  ice_variable_open(&variable, file, source.variable ? source.variable : info->name, err);
  ice_variable_set_unit(&variable, info->quantity, id, source.units, ice_density, err);
  if (source.has_step) ice_variable_set_step(&variable, source.step, err);
  const ice_location location =
      ice_variable_locate(&variable, mesh->nodes.total, mesh->faces.total, info->needed_at, err);
  if (location == ICE_UNIFORM) {
    ice_field_free(&mesh->fields[id]);
    mesh->fields[id].location = ICE_UNIFORM;
    ice_variable_read(&variable, 0, 1, &mesh->fields[id].uniform, err);
  } else if (location != ICE_ABSENT) {
    const ice_slab slab = ice_mesh_slab(mesh, location);
    ice_variable_read(&variable, slab.first, slab.count, ice_mesh_new_field(mesh, id, location),
                      err);
  }
  mesh->derived[id] = ice_attributes_number(&variable.data.attributes, "derived", 0, 0) == 1;
  ice_variable_close(&variable);
  if (!ice_agree(mesh->comm, err)) ice_mesh_compact_field(mesh, id);
  return err->status;
}

/* Collective. Opens the file, and reads all but its fields. Close it even after a failure. */
static ice_status read_topology(ice_hdf5_file *file, const ice_comm *comm, const char *path,
                                double year, ice_mesh *mesh, ice_error *err) {
  ice_mesh_header header = {0};
  if (open_mesh(file, comm, path, year, &header, err)) return err->status;
  ice_mesh_create(mesh, comm, header.n_nodes, header.n_faces);
  ice_coordinate_read(file, "x", mesh->nodes, mesh->x, err);
  ice_coordinate_read(file, "y", mesh->nodes, mesh->y, err);
  read_connectivity(file, mesh, err);
  read_projection(file, mesh);
  return ice_agree(comm, err);
}

ice_status ice_hdf5_read_state(const ice_comm *comm, const char *path, int64_t step, ice_mesh *mesh,
                               ice_error *err) {
  ice_hdf5_file file;
  read_topology(&file, comm, path, 1, mesh, err);
  const bool is_last = step + 1 >= file.n_steps;
  if (file.n_steps) file.n_done = step + 1; /* later steps are then passed over */
  for (ice_field_id id = 0; id < ICE_FIELDS && !err->status; id++) {
    const char *name = ice_field_table[id].name;
    const bool has_it =
        is_last ? ice_hdf5_has(&file, name) : H5Lexists(file.id, name, H5P_DEFAULT) > 0;
    if (!ice_field_is_state(id) || (!has_it && id != ICE_FIELD_THICKNESS)) continue;
    if (read_field(&file, (ice_variable_source){0}, NAN, mesh, id, err)) break;
    /* A field that joined output.fields at a restart is NaN before that. */
    const ice_field *field = &mesh->fields[id];
    if (ice_mesh_range(mesh, field).count == 0 && id != ICE_FIELD_THICKNESS)
      ice_field_free(&mesh->fields[id]);
    else
      ice_mesh_check_field(mesh, id, path, file.year, err);
  }
  ice_hdf5_close(&file);
  return err->status;
}

ice_status ice_hdf5_read_mesh(const ice_comm *comm, const char *path, ice_unit_basis basis,
                              ice_mesh *mesh, ice_error *err) {
  ice_hdf5_file file;
  read_topology(&file, comm, path, basis.year, mesh, err);
  for (int id = 0; id < ICE_FIELDS && !err->status; id++) {
    const char *name = ice_field_table[id].name;
    if (ice_comm_any(comm, ice_hdf5_has(&file, name)))
      read_field(&file, (ice_variable_source){0}, basis.ice_density, mesh, id, err);
  }
  ice_hdf5_close(&file);
  return err->status;
}

ice_status ice_hdf5_read_field(ice_variable_source source, ice_unit_basis basis, ice_mesh *mesh,
                               ice_field_id id, ice_error *err) {
  ice_hdf5_file file;
  ice_hdf5_open(&file, source.path, basis.year, err);
  read_field(&file, source, basis.ice_density, mesh, id, err);
  mesh->derived[id] = false; /* whatever it was in that file, here it is given */
  ice_hdf5_close(&file);
  return err->status;
}
