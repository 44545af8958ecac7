/* What a member leaves for the next launch: a line in a hidden file beside its result. Each member
 * has its own, so that ranks need not share a file, and a job that is killed loses no other. */
#ifndef ICE_ENSEMBLE_RECORD_H
#define ICE_ENSEMBLE_RECORD_H

#include "ensemble/members.h"

/* The stamps are those of deck/member.h. */
typedef struct {
  uint64_t stamp;   /* of the member's deck */
  uint64_t result;  /* when it ended; 0 while it runs */
  bool is_new;      /* so that any files of the member are those of another run */
  ice_error ending; /* stopped and without a message while it runs */
} ice_record;

/* That of the member as it is now. If it has none, or none that still holds, it is that of one
 * which is about to begin. */
ice_record ice_record_read(const ice_member *member);

ice_status ice_record_write(const ice_record *record, const ice_member *member, ice_error *err);

/* Whether another run would only give the same result again. */
bool ice_record_is_final(const ice_record *record);

#endif
