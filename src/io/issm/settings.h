/* What an ISSM model asks for: whether we can do it, and how our decks say the same. */
#ifndef ICE_IO_ISSM_SETTINGS_H
#define ICE_IO_ISSM_SETTINGS_H

#include "comm/comm.h"
#include "io/issm/import.h"

typedef enum {
  ICE_ISSM_NO_PRESSURE,      /* the law has no effective pressure */
  ICE_ISSM_OCEAN_PRESSURE,   /* always the sea's, whatever friction.coupling says */
  ICE_ISSM_COUPLED_PRESSURE, /* as friction.coupling says */
} ice_issm_pressure;

typedef struct {
  int number; /* friction.law */
  const char *name, *interpolate;
  ice_issm_pressure pressure;
  ice_issm_import imports[4]; /* those that it does not use have no record */
} ice_issm_law;

/* Whether the law takes its effective pressure from the record friction.effective_pressure. */
bool ice_issm_prescribes_pressure(const ice_issm_file *file, const ice_issm_law *law,
                                  ice_error *err);

/* Refuses the settings that would change a steady answer, or else returns the friction law. Each
 * rank looks at its own share of the arrays, so the caller must agree on the result. */
const ice_issm_law *ice_issm_check_settings(const ice_issm_file *file, const ice_comm *comm,
                                            ice_error *err);

/* Collective. Warns of the settings that we pass over. */
void ice_issm_warn(const ice_issm_file *file, const ice_comm *comm);

/* The laws and constants as a deck, or NULL on failure. The caller frees it. */
char *ice_issm_deck(const ice_issm_file *file, const ice_issm_law *law, ice_error *err);

#endif
