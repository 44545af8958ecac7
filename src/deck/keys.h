/* The table of a deck's keys. Reading, checking, writing and the reference all loop over it. */
#ifndef ICE_DECK_KEYS_H
#define ICE_DECK_KEYS_H

#include "deck/deck.h"

/* How a value is written, and the type of the member that receives it. */
typedef enum {
  ICE_KEY_REAL,       /* double, in SI */
  ICE_KEY_INTERVAL,   /* double[2], in SI and ascending */
  ICE_KEY_REALS,      /* ice_reals, in SI */
  ICE_KEY_VARIABLES,  /* char *: names of a result's fields, separated by ", " */
  ICE_KEY_INTEGER,    /* int64_t */
  ICE_KEY_CHOICE,     /* an enum in the order of `choices` */
  ICE_KEY_TEXT,       /* char * */
  ICE_KEY_PATH,       /* char * */
  ICE_KEY_FORMULA,    /* ice_source: a number, an expression or a raster */
  ICE_KEY_FIELD,      /* ice_source: those, or values for the mesh in a file */
  ICE_KEY_DEFINITION, /* no member */
} ice_key_kind;

typedef struct {
  const char *name; /* NAME in it stands for a name of the user's own */
  ice_key_kind kind;
  size_t offset; /* into an ice_deck; under "boundaries", into an ice_condition */
  ice_quantity quantity;
  const char *preset; /* the default, as a user would write it, or NULL */
  const char *range;  /* in deck units, as "[0, 15]" or "(0, inf)"; NULL for any finite number */
  const char *const *choices; /* ends with NULL */
  const char *variable;       /* its name in expressions, or NULL */
  bool allows_auto;           /* which makes an integer 0, and a field derived */
  ice_value_rule rule;        /* of a field; it says whether NaN is allowed */
  bool inherited;             /* from the settings stored in a mesh file */
  const char *doc;
  const char *standard_name; /* of a field, whose entry gives it after its `doc` */
} ice_key;

extern const ice_key ice_keys[]; /* ends with {0} */

/* A key that is known to be in the table. */
const ice_key *ice_key_named(const char *name);

/* The key that a dotted path means, or NULL. *name is what stands for NAME in it, or
 * else NULL; the caller frees it. */
const ice_key *ice_key_match(const char *path, char **name);

/* The dotted path of a key, with `name` for NAME. The caller frees it. */
char *ice_key_path(const ice_key *key, const char *name);

/* Whether a dotted path is `section`, or lies under it. */
bool ice_path_within(const char *path, const char *section);

bool ice_key_of_boundary(const ice_key *key);

/* Whether its value may be {file: ..., variable: ...}. */
bool ice_key_takes_file(const ice_key *key);

/* The choices as "a, b or c", with each between two `quote`s. The caller frees it. */
char *ice_key_choices_text(const ice_key *key, const char *quote);

bool ice_key_accepts(const ice_key *key, double value);

typedef struct {
  char text[64];
} ice_phrase;

/* The range in words: "above 0". */
ice_phrase ice_key_range_text(const ice_key *key);

/* The top level of a deck, in the order of the reference; ends with {0}. */
typedef struct {
  const char *name, *doc;
} ice_section;
extern const ice_section ice_sections[];

#endif
