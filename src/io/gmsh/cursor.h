/* Stepping through the words and numbers of a Gmsh file, text or binary.
 *
 * After a failure the getters return zeros, so that a caller can make several calls and look at
 * `err` once. Nothing is collective. */
#ifndef ICE_IO_GMSH_CURSOR_H
#define ICE_IO_GMSH_CURSOR_H

#include "io/common/mapping.h"

typedef struct {
  char text[128];
} ice_gmsh_word;

typedef struct {
  const char *path;
  ice_mapping file;
  int64_t at;            /* [bytes] */
  bool is_binary;        /* the file, whose words and $PhysicalNames are still text */
  bool reads_text;       /* the numbers that come next */
  ice_gmsh_word section; /* the one that it is in, as "$Nodes" */
  ice_error *err;
} ice_gmsh_cursor;

/* Refuses the file, naming the line or byte that the cursor has reached. */
void ice_gmsh_refuse(const ice_gmsh_cursor *in, const char *format, ...) ICE_PRINTF(2);

/* Goes to the start of the next section's content. Returns false if there is none. */
bool ice_gmsh_enter_section(ice_gmsh_cursor *in);
void ice_gmsh_leave_section(ice_gmsh_cursor *in); /* whose content must all have been read */
void ice_gmsh_skip_section(ice_gmsh_cursor *in);
void ice_gmsh_skip_line(ice_gmsh_cursor *in);

int32_t ice_gmsh_int(ice_gmsh_cursor *in);
int64_t ice_gmsh_size(ice_gmsh_cursor *in); /* never negative */
double ice_gmsh_real(ice_gmsh_cursor *in);

/* A count of things that take at least `numbers` each. It is refused if the rest of the file could
 * not hold them, and so is safe to allocate for. */
int64_t ice_gmsh_count(ice_gmsh_cursor *in, int numbers);

/* What the rest of the line has in quotes. The caller frees it. */
char *ice_gmsh_quoted(ice_gmsh_cursor *in);

#endif
