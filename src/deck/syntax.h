/* YAML as such: from text to a tree, with advice where the text is not what its writer meant. */
#ifndef ICE_DECK_SYNTAX_H
#define ICE_DECK_SYNTAX_H

#include "base/error.h"

#include <yaml.h>

/* A stored deck spells out every boundary that its run has inherited. */
enum { ICE_STORED_ALLOWANCE = 16 };

typedef struct {
  const char *name;  /* for messages */
  bool has_lines;    /* false on the command line */
  const char *bytes; /* as they were saved; libyaml decodes them */
  size_t length;
  bool is_stored; /* in a mesh file, and so allowed ICE_STORED_ALLOWANCE times a deck's size */
} ice_yaml_text;

/* "NAME:LINE" for a line counted from 0. The caller frees it. */
char *ice_yaml_origin(const ice_yaml_text *text, size_t line);

/* After success, the caller deletes the document. An empty text gives one without a root. */
ice_status ice_yaml_load(const ice_yaml_text *text, yaml_document_t *document, ice_error *err);

#endif
