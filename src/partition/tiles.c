#include "partition/tiles.h"

static void append_tile(ice_tile_plan *plan, ice_tile tile) {
  tile.first_halo = plan->n_halo;
  tile.first_element = plan->n_elements;
  tile.content = 0;
  plan->tiles[plan->n_tiles++] = tile;
  plan->n_halo += tile.n_halo;
  plan->n_elements += (tile.n_elements + ICE_ELEMENT_ALIGN - 1) & -ICE_ELEMENT_ALIGN;
  plan->largest.nodes = ice_max(plan->largest.nodes, tile.n_owned + tile.n_halo);
  plan->largest.elements = ice_max(plan->largest.elements, tile.n_elements);
  plan->largest.slots = ice_max(plan->largest.slots, tile.n_slots);
}

/* Puts those that read ghosts first, and gives each its place in the plan's arrays. */
static void arrange_tiles(const ice_system *builder, ice_tile_plan *plan, ice_local count) {
  ice_tile *along_curve = ice_builder_fetch(builder, plan->tiles, count, sizeof *along_curve);
  plan->tiles = ice_alloc(count, sizeof *plan->tiles);
  for (ice_local t = 0; t < count; t++)
    if (along_curve[t].content) append_tile(plan, along_curve[t]);
  plan->n_border = plan->n_tiles;
  for (ice_local t = 0; t < count; t++)
    if (!along_curve[t].content) append_tile(plan, along_curve[t]);
  free(along_curve);
  plan->tiles = ice_builder_send(builder, plan->tiles, count, sizeof *plan->tiles);

  int64_t largest[] = {plan->largest.nodes, plan->largest.elements, plan->largest.slots};
  ice_comm_max(builder->comm, largest, ICE_COUNT(largest));
  plan->largest = (ice_tile_extent){largest[0], largest[1], largest[2]};
}

ice_tiling ice_tiles_outline(const ice_system *builder, const ice_domain *domain, int size) {
  const ice_local n_owned = domain->n_owned, count = (n_owned + size - 1) / size;
  ice_tiling job = {domain->built, n_owned, .plan.size = size};
  job.listed_before = ice_system_array(builder, n_owned + 1, sizeof *job.listed_before);
  job.outside_before = ice_system_array(builder, n_owned + 1, sizeof *job.outside_before);
  ICE_EACH(builder, count_listed, &job, n_owned);
  const int64_t n_listed = builder->backend->prefix_sum(builder->queue, job.listed_before, n_owned);
  const int64_t n_outside =
      builder->backend->prefix_sum(builder->queue, job.outside_before, n_owned);

  job.listed = ice_system_array(builder, n_listed, sizeof *job.listed);
  job.halo = ice_system_array(builder, n_outside, sizeof *job.halo);
  job.seen =
      builder->backend->allocate(builder->queue, ICE_UNSET_MEMORY, 2 * n_outside, sizeof *job.seen);
  job.plan.tiles = ice_system_array(builder, count, sizeof *job.plan.tiles);
  ICE_EACH(builder, list_at_vertex, &job, n_owned);
  ICE_EACH(builder, measure_tile, &job, count);
  arrange_tiles(builder, &job.plan, count);
  return job;
}

static void release_scratch(const ice_system *builder, const ice_tiling *job) {
  const void *scratch[] = {job->listed_before, job->outside_before, job->listed,
                           job->next,          job->halo,           job->seen};
  for (int i = 0; i < ICE_COUNT(scratch); i++) ice_system_release(builder, scratch[i]);
}

void ice_tiles_drop(const ice_system *builder, const ice_tiling *outline) {
  release_scratch(builder, outline);
  ice_system_release(builder, outline->plan.tiles);
}

ice_tile_plan ice_tiles_fill(const ice_system *builder, ice_tiling outline,
                             bool for_shared_memory) {
  ice_tile_plan *plan = &outline.plan;
  ice_builder_trim(builder);
  plan->halo = ice_system_array(builder, plan->n_halo, sizeof *plan->halo);
  plan->face = ice_system_array(builder, plan->n_elements, sizeof *plan->face);
  for (int i = 0; i < 3; i++)
    plan->corners[i] = ice_system_array(builder, plan->n_elements, sizeof **plan->corners);
  if (for_shared_memory) {
    plan->slots = ice_system_array(builder, outline.n_owned, sizeof *plan->slots);
    outline.next = ice_system_array(builder, plan->n_elements, sizeof *outline.next);
  }
  ICE_EACH(builder, fill_tile, &outline, plan->n_tiles);
  release_scratch(builder, &outline);
  ice_builder_trim(builder);
  return *plan;
}

void ice_tiles_send(const ice_system *system, ice_tile_plan *plan, ice_local n_owned) {
  plan->tiles = ice_builder_send(system, plan->tiles, plan->n_tiles, sizeof *plan->tiles);
  plan->halo = ice_builder_send(system, plan->halo, plan->n_halo, sizeof *plan->halo);
  plan->face = ice_builder_send(system, plan->face, plan->n_elements, sizeof *plan->face);
  for (int i = 0; i < 3; i++)
    plan->corners[i] =
        ice_builder_send(system, plan->corners[i], plan->n_elements, sizeof **plan->corners);
  if (plan->slots)
    plan->slots = ice_builder_send(system, plan->slots, n_owned, sizeof *plan->slots);
}

ice_tile_plan ice_tiles_fetch_faces(const ice_system *system) {
  const ice_tile_plan *plan = system->plan;
  return (ice_tile_plan){
      plan->size, plan->n_tiles,
      .tiles = ice_system_download(system, plan->tiles, plan->n_tiles, sizeof *plan->tiles),
      .face = ice_system_download(system, plan->face, plan->n_elements, sizeof *plan->face)};
}

void ice_tiles_free(ice_tile_plan *plan) {
  free(plan->tiles);
  free(plan->halo);
  for (int i = 0; i < 3; i++) free(plan->corners[i]);
  free(plan->face);
  free(plan->slots);
  *plan = (ice_tile_plan){0};
}
