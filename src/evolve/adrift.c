#include "evolve/adrift.h"

#include "base/log.h"
#include "base/text.h"
#include "model/loose.h"
#include "solver/halo.h"

#include <stdlib.h>

enum { MOST_WARNINGS = 10 };

/* A back end that works in host memory has the very same arrays. */
static void fetch(const ice_system *system, void *to, const void *from, size_t bytes) {
  if (to != from) system->backend->copy(system->op, to, from, bytes);
}

static ice_status fetch_equations(ice_evolution *evolution, ice_error *err) {
  ice_simulation *sim = evolution->sim;
  const ice_sheet *sheet = &evolution->sheet;
  for (ice_field_id id = 0; id < ICE_FIELDS; id++) {
    const ice_field *field = &sim->equations.glacier.fields[id];
    if (field->values && (evolution->changes.varies[id] || id == ICE_ICE_LEVELSET))
      fetch(&sim->system, field->values, sheet->glacier.fields[id].values,
            ice_domain_count(&sim->domain, field->location) * sizeof(double));
  }
  fetch(&sim->system, sim->equations.freedom, sheet->freedom,
        sim->domain.n_nodes * sizeof *sheet->freedom);
  return ice_system_finish(&sim->system, NULL, err);
}

static void remove_faces(ice_evolution *evolution, const bool *faces) {
  ice_system *system = &evolution->sim->system;
  ice_sheet *sheet = &evolution->sheet;
  bool *is_loose = ice_system_upload(system, faces, system->domain->n_faces, sizeof *faces);
  sheet->is_loose = is_loose;
  ICE_EACH(system, remove_loose, sheet, sheet->n_owned);
  ice_system_release(system, is_loose);
  ice_halo_update(system, &system->halo, ice_sheet_values(sheet, ICE_THICKNESS), sizeof(double));
}

bool ice_remove_adrift(ice_evolution *evolution, ice_error *err) {
  const ice_deck *deck = &evolution->sim->problem->deck;
  if (deck->loose_ice == ICE_LOOSE_KEEP || fetch_equations(evolution, err)) return false;
  ice_loose_ice loose = ice_loose_ice_find(&evolution->sim->equations);
  char *where = ice_text_format("%s, year %.8g", deck->path, ice_evolution_year(evolution));
  const bool removes = loose.n_pieces && deck->loose_ice == ICE_LOOSE_REMOVE;
  if (!removes || ++evolution->removals <= MOST_WARNINGS)
    ice_loose_ice_announce(&loose, deck->loose_ice, where, err);
  if (removes && evolution->removals == MOST_WARNINGS)
    ice_warn("%s: more loose ice will be booked, but not announced", where);
  if (removes) remove_faces(evolution, loose.faces);
  free(where);
  ice_loose_ice_free(&loose);
  return removes;
}
