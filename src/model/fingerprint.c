#include "model/fingerprint.h"

#include "base/hash.h"

/* Hashes of single entries are summed, so it doesn't matter which rank holds which. */
static uint64_t hash_field(const char *name, const ice_field *field, ice_slab slab) {
  const uint64_t seed = ice_hash_text(name);
  uint64_t sum = 0;
#pragma omp parallel for reduction(+ : sum)
  for (ice_global i = 0; i < slab.count; i++)
    sum += ice_hash_real(ice_hash(seed, slab.first + i), ice_field_at(field, i));
  return sum;
}

static uint64_t hash_slabs(const ice_mesh *mesh) {
  uint64_t sum = hash_field("x", &(ice_field){.values = mesh->x}, mesh->nodes) +
                 hash_field("y", &(ice_field){.values = mesh->y}, mesh->nodes);
#pragma omp parallel for reduction(+ : sum)
  for (ice_global f = 0; f < mesh->faces.count; f++)
    for (int i = 0; i < 3; i++)
      sum += ice_hash(ice_hash(0, mesh->faces.first + f), mesh->triangles[f][i]);
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    const ice_field *field = &mesh->fields[id];
    if (field->location != ICE_ABSENT && id != ICE_VX && id != ICE_VY)
      sum += hash_field(ice_field_table[id].name, field, ice_mesh_slab(mesh, field->location));
  }
  int64_t halves[2] = {(int64_t)(sum >> 32), (uint32_t)sum}; /* so that the sum cannot overflow */
  ice_comm_sum(mesh->comm, halves, 2);
  return ((uint64_t)halves[0] << 32) + (uint64_t)halves[1];
}

uint64_t ice_problem_fingerprint(const ice_problem *problem) {
  const ice_deck *deck = &problem->deck;
  uint64_t hash = hash_slabs(&problem->mesh);
  for (const ice_condition *c = deck->conditions; c < deck->conditions + deck->n_conditions; c++) {
    const ice_boundary *boundary = ice_mesh_boundary(&problem->mesh, c->name);
    for (int64_t i = 0; i < boundary->count; i++)
      hash +=
          ice_hash(ice_hash(ice_hash(0, c->type), boundary->edges[i][0]), boundary->edges[i][1]);
  }
  const ice_physics *p = &deck->physics;
  const double settings[] = {
      p->ice_density,    p->water_density, p->gravity,       p->strain_rate_floor, p->speed_floor,
      p->pressure_limit, p->friction_law,  p->interpolation, p->water_pressure,    p->grounding};
  for (int i = 0; i < ICE_COUNT(settings); i++) hash = ice_hash_real(hash, settings[i]);
  return hash;
}
