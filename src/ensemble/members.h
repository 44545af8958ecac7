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
  char *result, *usual_checkpoint, *summary, *log, *record; /* the paths of its files */

  /* See survey.h. */
  uint64_t stamp;
  ice_memory_need on_cpu, on_gpu;

  /* How it stands. One that waits is stopped, and has no message. */
  ice_status status;
  char *message;
  bool is_skipped; /* it ended in an earlier launch */
  double seconds;  /* in this launch */
} ice_member;

typedef struct {
  char *table;
  char *folder, *checkpoint_folder; /* the second is NULL without a checkpoint.file */
  char *overview, *usual_overview;  /* the second is the first's default */
  ice_member *items;
  int count;
} ice_members;

/* Collective. Reads the table of a deck that has been started. `output` is the command line's, or
 * NULL. Free the members even if this fails. */
ice_status ice_members_read(ice_members *members, const ice_comm *comm, const ice_deck *deck,
                            const char *output, ice_error *err);
void ice_members_free(ice_members *members);

/* Collective, once the members have their stamps and their folder is there. With a checkpoint.file,
 * each gets a name there that neither another ensemble nor another stamp gives. */
void ice_members_name_checkpoints(ice_members *members, const ice_comm *comm);

static inline const char *ice_member_checkpoint(const ice_member *member) {
  return member->row.checkpoint ? member->row.checkpoint : member->usual_checkpoint;
}

/* The member that writes this file in the members' folder, or NULL. */
const ice_member *ice_members_find_writer(const ice_members *members, const char *path);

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
