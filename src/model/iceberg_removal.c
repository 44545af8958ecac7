#include "model/iceberg_removal.h"

#include "base/log.h"
#include "base/text.h"
#include "icebergs/icebergs.h"
#include "linalg/halo.h"

#include <stdlib.h>

enum { MOST_WARNINGS = 10 };

/* Returns the volume that goes [m^3]. */
static double remove_faces(ice_model *model, const bool *faces, ice_error *err) {
  ice_system *system = &model->sim->system;
  ice_transport *transport = &model->transport;
  const double booked = ice_model_total(model, ICE_BUDGET_ICEBERGS, err);
  bool *is_loose = ice_system_upload(system, faces, system->domain->n_faces, sizeof *faces);
  transport->is_loose = is_loose;
  ICE_EACH(system, remove_loose, transport, transport->n_owned);
  ice_system_release(system, is_loose);
  ice_halo_update(system, &system->halo, ice_transport_values(transport, ICE_FIELD_THICKNESS),
                  sizeof(double));
  return booked - ice_model_total(model, ICE_BUDGET_ICEBERGS, err);
}

bool ice_remove_icebergs(ice_model *model, double *last_volume, ice_error *err) {
  const ice_deck *deck = &model->sim->problem->deck;
  if (deck->loose_ice == ICE_ICEBERGS_KEEP ||
      ice_stress_balance_fetch_equations(model->sim, model->dependencies.varies, err))
    return false;
  ice_icebergs loose = ice_icebergs_find(&model->sim->equations);
  char *where = ice_text_format("%s, year %.8g", deck->path, ice_model_year(model));
  if (loose.n_pieces && loose.volume == *last_volume)
    ice_fail(err, ICE_BAD_INPUT,
             "%s: the ice around x = %.0f, y = %.0f is loose, but its thickness is fixed, so it "
             "cannot be removed; hold it in place, or let its thickness go",
             where, loose.pieces->centre.x, loose.pieces->centre.y);
  *last_volume = loose.volume;
  const bool removes =
      loose.n_pieces && !ice_icebergs_check(&loose, deck->loose_ice, model->steps == 0, where, err);
  if (removes) {
    const double volume = remove_faces(model, loose.faces, err);
    if (++model->removals <= MOST_WARNINGS)
      ice_icebergs_announce(model->sim->problem->comm->log, &loose, volume, where);
    if (model->removals == MOST_WARNINGS)
      ice_warn(model->sim->problem->comm->log,
               "%s: more loose ice will be booked, but not announced", where);
  }
  free(where);
  ice_icebergs_free(&loose);
  return removes;
}
