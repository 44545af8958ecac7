/* The members of an ensemble: a row of its table each, with a name and files of its own. */
#ifndef ICE_ENSEMBLE_MEMBERS_H
#define ICE_ENSEMBLE_MEMBERS_H

#include "comm/comm.h"
#include "deck/member.h"

typedef struct {
  double host, gpu; /* [bytes] */
} ice_memory_need;

typedef struct {
  char *name;
  int number; /* of its row, as a spreadsheet shows it */
  ice_row row;
  char *result, *checkpoint, *summary, *log, *record; /* the paths of its files */

  /* See survey.h. */
  uint64_t stamp;
  ice_memory_need on_cpu, on_gpu;
  bool keeps_checkpoint; /* once it is done, so that it can be extended */

  /* How it stands. One that waits is stopped, and has no message. */
  ice_status status;
  char *message;
  bool is_skipped; /* it ended in an earlier launch */
  double seconds;  /* in this launch */
} ice_member;

typedef struct {
  char *table;
  char *folder, *checkpoint_folder;
  char *overview, *usual_overview; /* the second is the first's default */
  ice_member *items;
  int count;
} ice_members;

/* Collective. Reads the table of a deck that has been started. `output` is the command line's, or
 * NULL. Free the members even if this fails. */
ice_status ice_members_read(ice_members *members, const ice_comm *comm, const ice_deck *deck,
                            const char *output, ice_error *err);
void ice_members_free(ice_members *members);

/* Warns of results that earlier rows have left in the folder, which a pattern would take too. */
void ice_members_warn_of_strays(const ice_members *members, const ice_log *log);

/* `message` may be NULL. */
void ice_member_set_status(ice_member *member, ice_status status, const char *message);

static inline bool ice_member_waits(const ice_member *member) {
  return member->status == ICE_STOPPED && !member->message;
}

/* Puts the member's row in front of the message of a failure, unless that names a cell. */
ice_status ice_member_blame(const ice_member *member, ice_error *err);

#endif
