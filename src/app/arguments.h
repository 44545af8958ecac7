/* The command line. */
#ifndef ICE_APP_ARGUMENTS_H
#define ICE_APP_ARGUMENTS_H

#include "app/stop.h"
#include "setup/problem.h"

typedef enum {
  ICE_OPTION_OUTPUT = 1,
  ICE_OPTION_BACKEND = 2,
  ICE_OPTION_SET = 4,
  ICE_OPTION_RESTART = 8,
  ICE_OPTION_RTOL = 16,
  ICE_OPTION_SWEEPS_ONLY = 32,
} ice_option;

typedef struct ice_arguments ice_arguments;

typedef struct {
  const char *name;
  const char *operands; /* as the usage line shows them */
  int least_operands, most_operands;
  unsigned options;
  ice_status (*run)(const ice_arguments *arguments, const ice_comm *comm, ice_error *err);
  const char *purpose;
} ice_command;

struct ice_arguments {
  const ice_command *command; /* NULL if --help or --version has been answered */
  const char *operands[2];
  const char *output, *restart;
  char **sets; /* "KEY=VALUE", with --backend among them */
  int n_sets;
  double rtol;
  bool sweeps_only;
  double began; /* ice_clock() when the program started, or the member of an ensemble */
  ice_stopper stopper;
  const ice_deck *earlier; /* these two as in an ice_request */
  const ice_row *row;
};

/* `commands` ends with an entry without a name. Free the arguments even if this fails. */
ice_status ice_arguments_parse(const ice_log *log, ice_arguments *arguments,
                               const ice_command *commands, int argc, char **argv, ice_error *err);
void ice_arguments_free(ice_arguments *arguments);

/* The problem that the first operand and the settings describe. */
static inline ice_request ice_arguments_request(const ice_arguments *arguments) {
  return (ice_request){.input = arguments->operands[0],
                       .sets = (const char *const *)arguments->sets,
                       .n_sets = arguments->n_sets,
                       .restart = arguments->restart,
                       .earlier = arguments->earlier,
                       .row = arguments->row};
}

#endif
