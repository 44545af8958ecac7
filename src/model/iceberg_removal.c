#include "model/iceberg_removal.h"

#include "base/log.h"
#include "base/text.h"
#include "icebergs/icebergs.h"
#include "linalg/halo.h"

#include <stdlib.h>

enum { MOST_WARNINGS = 10 };

/* Returns the volume that goes [m^3]. */
static double remove_faces(ice_evolution *evolution, const bool *faces, ice_error *err) {
  ice_system *system = &evolution->sim->system;
  ice_sheet *sheet = &evolution->sheet;
  const double booked = ice_evolution_total(evolution, ICE_BOOK_LOOSE, err);
  bool *is_loose = ice_system_upload(system, faces, system->domain->n_faces, sizeof *faces);
  sheet->is_loose = is_loose;
  ICE_EACH(system, remove_loose, sheet, sheet->n_owned);
  ice_system_release(system, is_loose);
  ice_halo_update(system, &system->halo, ice_sheet_values(sheet, ICE_THICKNESS), sizeof(double));
  return booked - ice_evolution_total(evolution, ICE_BOOK_LOOSE, err);
}

bool ice_remove_adrift(ice_evolution *evolution, double *last_volume, ice_error *err) {
  const ice_deck *deck = &evolution->sim->problem->deck;
  if (deck->loose_ice == ICE_LOOSE_KEEP ||
      ice_simulation_fetch_equations(evolution->sim, evolution->changes.varies, err))
    return false;
  ice_loose_ice loose = ice_loose_ice_find(&evolution->sim->equations);
  char *where = ice_text_format("%s, year %.8g", deck->path, ice_evolution_year(evolution));
  if (loose.n_pieces && loose.volume == *last_volume)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: the ice around x = %.0f, y = %.0f is loose, but its thickness is fixed, so it "
             "cannot be removed; hold it in place, or let its thickness go",
             where, loose.pieces->centre.x, loose.pieces->centre.y);
  *last_volume = loose.volume;
  const bool removes = loose.n_pieces && !ice_loose_ice_check(&loose, deck->loose_ice,
                                                              evolution->steps == 0, where, err);
  if (removes) {
    const double volume = remove_faces(evolution, loose.faces, err);
    if (++evolution->removals <= MOST_WARNINGS) ice_loose_ice_announce(&loose, volume, where);
    if (evolution->removals == MOST_WARNINGS)
      ice_warn("%s: more loose ice will be booked, but not announced", where);
  }
  free(where);
  ice_loose_ice_free(&loose);
  return removes;
}
