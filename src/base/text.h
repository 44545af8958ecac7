/* Strings. Those that these functions return belong to the caller, who frees them. */
#ifndef ICE_BASE_TEXT_H
#define ICE_BASE_TEXT_H

#include "base/types.h"

char *ice_text_copy(const char *text);
char *ice_text_format(const char *format, ...) ICE_PRINTF(1);

/* Extends *text, which may start as NULL. */
void ice_text_append(char **text, const char *format, ...) ICE_PRINTF(2);

/* The same, with a JSON string; or null, for NULL. */
void ice_text_append_json(char **json, const char *value);

/* The same, with ", " before each item but the first. */
void ice_text_list(char **list, const char *item);
void ice_text_list_once(char **list, const char *item); /* unless the list has it */

bool ice_text_ends_with(const char *text, const char *ending);

/* The part of a path after its last slash. It is no copy. */
const char *ice_file_name(const char *path);

/* Its end from the last dot on, or "". That of melt0.5 is none, or melt0.7 would be its namesake.
 */
const char *ice_file_extension(const char *path);

/* The part before the name, with its slash; "./" if there is none. */
char *ice_folder_of(const char *path);

/* The length of the well-formed UTF-8 character that starts `text`, and its code; 0 if there is
 * none. A path or an argument can hold any bytes at all. */
int ice_text_decode(const char *text, uint32_t *code);

/* The edit distance between two words: how many letters are added, dropped, changed or swapped with
 * the next. Case is ignored. */
int ice_text_distance(const char *a, const char *b);

/* A short string by value, so that it can be an argument of printf: ice_bytes(n).text. */
typedef struct {
  char text[32];
} ice_figure;

ice_figure ice_bytes(double bytes);  /* "3.2 GB" */
ice_figure ice_count(int64_t count); /* "36,037,632" */
ice_figure ice_exact(double value);  /* the shortest decimal that reads back to the same bits */

#endif
