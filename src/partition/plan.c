#include "partition/plan.h"

#include "base/text.h"
#include "partition/tiles.h"

int ice_first_tile_size(const ice_backend *backend, int64_t requested) {
  enum { GRAIN_WITHOUT_TILES = 256 }; /* ranks still need some unit to share the mesh out in */
  if (requested) return (int)requested;
  return backend->tile_size ? backend->tile_size : GRAIN_WITHOUT_TILES;
}

static ice_status check_fit(const ice_tile_plan *plan, const ice_backend *backend,
                            const ice_device *device, ice_error *err) {
  const char *fix = plan->size > 1 ? "choose a smaller solver.tile_size, or leave it on auto"
                                   : "use the cpu back end, or a mesh whose vertices have fewer "
                                     "triangles around them";
  const int64_t wanted = backend->shared_bytes ? backend->shared_bytes(plan->largest) : 0;
  if (wanted > device->shared_bytes)
    return ice_fail(err, ICE_BAD_INPUT,
                    "solver.tile_size: tiles of %d vertices want %" PRId64 " bytes of shared "
                    "memory, but a block has %" PRId64 " bytes available on %s; %s",
                    plan->size, wanted, device->shared_bytes, device->description, fix);
  if (plan->largest.nodes >= ICE_TILE_MOST || (wanted && plan->largest.slots >= ICE_TILE_MOST))
    return ice_fail(err, ICE_BAD_INPUT,
                    "solver.tile_size: tiles of %d vertices have up to %s with their halos, too "
                    "many for a tile's 16-bit indices; %s",
                    plan->size, ice_count(plan->largest.nodes).text, fix);
  return ICE_OK;
}

ice_status ice_plan_tiles(ice_tile_plan *plan, const ice_system *builder,
                          const ice_backend *backend, const ice_device *device,
                          const ice_domain *domain, int64_t requested, ice_error *err) {
  *plan = (ice_tile_plan){0};
  if (!backend->tile_size) return ICE_OK;
  for (int size = ice_first_tile_size(backend, requested);; size /= 2) {
    const ice_tiling outline = ice_tiles_outline(builder, domain, size);
    ice_error misfit = {0};
    check_fit(&outline.plan, backend, device, &misfit);
    if (!ice_agree(domain->mesh->comm, &misfit)) {
      *plan = ice_tiles_fill(builder, outline, backend->shared_bytes != NULL);
      return ice_system_finish(builder, NULL, err);
    }
    ice_tiles_drop(builder, &outline);
    if (requested || size == 1) return ice_fail(err, misfit.status, "%s", misfit.message);
  }
}
