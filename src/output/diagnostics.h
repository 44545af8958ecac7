/* The time series of a result. docs/time.md lists them. */
#ifndef ICE_OUTPUT_DIAGNOSTICS_H
#define ICE_OUTPUT_DIAGNOSTICS_H

#include "io/steps.h"
#include "model/model.h"

enum { ICE_DIAGNOSTICS = 8 + ICE_BUDGET_TERMS };

/* Collective. Fluxes are means since the last output, and NaN at the first. */
ice_status ice_diagnose(const ice_model *model, ice_diagnostic diagnostics[ICE_DIAGNOSTICS],
                        ice_error *err);

const char *ice_budget_term_name(ice_budget_term book);

#endif
