#include "state/transfer.h"

#include "base/memory.h"

/* One rank has its faces in the order of the input. */
static const ice_global *borrow_places(const ice_system *system, ice_location location) {
  const ice_domain *domain = system->domain;
  if (system->comm->size > 1 || location == ICE_AT_FACES) return NULL;
  if (domain->built.node_id) return domain->built.node_id;
  return ice_system_borrow(system, domain->node_id, domain->n_nodes, sizeof *domain->node_id);
}

static void give_back_places(const ice_system *system, const ice_global *places) {
  if (places != system->domain->built.node_id) ice_system_give_back(system, places);
}

static ice_global slab_count(const ice_system *system, ice_location location) {
  return ice_mesh_slab(system->domain->mesh, location).count;
}

void ice_import(const ice_system *system, ice_column to, ice_slab_array from,
                const ice_value_check *check) {
  const ice_local count = ice_domain_count(system->domain, from.location);
  ice_reordering job = {to, .unit = from.unit, .uniform = from.uniform,
                        .check = check ? *check : (ice_value_check){0}};
  double *routed = NULL;
  if (from.values && system->comm->size > 1) {
    double *copy = from.on_gpu
                       ? ice_system_download(system, from.values, slab_count(system, from.location),
                                             sizeof *copy)
                       : NULL;
    from.values = routed =
        ice_domain_read(system->domain, from.location, copy ? copy : from.values, sizeof *routed);
    from.on_gpu = false;
    free(copy);
  }
  if (from.values) {
    job.outside = from.on_gpu
                      ? from.values
                      : (double *)ice_system_borrow(system, from.values, count, sizeof(double));
    job.place = borrow_places(system, from.location);
  }
  ICE_EACH(system, import_value, &job, count);
  if (!from.on_gpu) ice_system_give_back(system, job.outside);
  give_back_places(system, job.place);
  free(routed);
}

void ice_export(const ice_system *system, ice_column from, ice_slab_array to) {
  const ice_local count = ice_domain_count(system->domain, to.location);
  const bool is_alone = system->comm->size == 1;
  const size_t bytes = slab_count(system, to.location) * sizeof(double);
  if (is_alone && to.location == ICE_AT_FACES && from.stride == 1 && !from.is_single &&
      to.unit == 1) {
    ice_system_copy(system, to.values, from.values, bytes); /* which spares a GPU a second array */
    return;
  }
  const bool is_direct = is_alone && to.on_gpu == system->backend->is_gpu;
  const ice_reordering job = {
      from, is_direct ? to.values : ice_system_array(system, count, sizeof(double)),
      borrow_places(system, to.location), .unit = to.unit};
  ICE_EACH(system, export_value, &job, count);
  give_back_places(system, job.place);
  if (is_direct) return;
  double *routed =
      is_alone ? NULL
               : ice_domain_write(system->domain, to.location,
                                  ice_system_download(system, job.outside, count, sizeof *routed),
                                  sizeof *routed);
  if (is_alone || to.on_gpu)
    ice_system_copy(system, to.values, is_alone ? job.outside : routed, bytes);
  else if (bytes)
    memcpy(to.values, routed, bytes);
  free(routed);
  ice_system_release(system, job.outside);
}

double *ice_import_new(const ice_system *system, ice_field from, ice_location location) {
  double *values =
      ice_system_array(system, ice_domain_count(system->domain, location), sizeof *values);
  ice_import(system, ice_scalars(values),
             (ice_slab_array){from.values, location, 1, .uniform = from.uniform}, NULL);
  return values;
}

double *ice_export_new(const ice_system *system, ice_column from, ice_location location) {
  double *slab = ice_alloc(slab_count(system, location), sizeof *slab);
  ice_export(system, from, (ice_slab_array){slab, location, .unit = 1});
  return slab;
}
