#include "deck/syntax.h"

#include "base/text.h"
#include "deck/nearest.h"

#include <stdlib.h>
#include <string.h>

/* Far beyond any real deck, and small enough that work which grows as their square is quick. */
enum { MOST_DEPTH = 32, MOST_EVENTS = 10000, LONGEST_SCALAR = 65536, MOST_LINES_BACK = 100 };

static const char quote_it[] = "put the whole expression in quotes";

char *ice_yaml_origin(const ice_yaml_text *text, size_t line) {
  return text->has_lines ? ice_text_format("%s:%zu", text->name, line + 1)
                         : ice_text_copy(text->name);
}

static ice_status refuse(const ice_yaml_text *text, size_t line, const char *cause, const char *fix,
                         ice_error *err) {
  char *origin = ice_yaml_origin(text, line);
  ice_fail(err, ICE_BAD_INPUT, "%s: %s; %s", origin, cause, fix);
  free(origin);
  return err->status;
}

/* A line without its comment, or nothing of one in UTF-16. The caller frees it. */
static char *line_of(const ice_yaml_text *text, size_t number) {
  size_t start = 0;
  while (number && start < text->length) number -= text->bytes[start++] == '\n';
  char *line = ice_text_format("%.*s", (int)(text->length - start), text->bytes + start);
  line[strcspn(line, "#\r\n")] = '\0';
  return line;
}

/* For these, libyaml gives an offset in place of a line. */
static ice_status refuse_bytes(const ice_yaml_text *text, const yaml_parser_t *parser,
                               ice_error *err) {
  size_t line = 0, start = 0;
  for (size_t i = 0; i < parser->problem_offset && i < text->length; i++)
    if (text->bytes[i] == '\n') line++, start = i + 1;
  char *cause = ice_text_format("byte %zu of the line cannot be read as text (%s)",
                                parser->problem_offset - start + 1, parser->problem);
  refuse(text, line, cause, "save the deck in UTF-8, or name a mesh of a known kind", err);
  free(cause);
  return err->status;
}

/* The mistake may lie above where libyaml stops, back to the last key or value that it read. */
static ice_status refuse_syntax(const ice_yaml_text *text, const yaml_parser_t *parser,
                                size_t scalar_line, ice_error *err) {
  if (parser->error == YAML_MEMORY_ERROR)
    return ice_fail(err, ICE_SYSTEM_FAULT, "%s: out of memory", text->name);
  if (parser->error == YAML_READER_ERROR) return refuse_bytes(text, parser, err);

  const size_t at = parser->problem_mark.line;
  const size_t since = parser->context ? parser->context_mark.line : scalar_line;
  char *line = line_of(text, at);
  if (line[strspn(line, " ")] == '\t')
    refuse(text, at, "the line is indented with a tab", "use spaces", err);
  if (strchr(line, '?'))
    refuse(text, at, "YAML takes the signs of 'a ? b : c' for its own", quote_it, err);
  if (strstr(line, ": !")) refuse(text, at, "YAML takes a leading ! for a tag", quote_it, err);

  char *cause =
      ice_text_format("this is not valid YAML at character %zu", parser->problem_mark.column + 1);
  if (*line && parser->encoding == YAML_UTF8_ENCODING)
    ice_text_append(&cause, " of '%.200s'", line);
  ice_text_append(&cause, ": %s", parser->problem);
  if (parser->context || since != at)
    ice_text_append(&cause, " %s", parser->context ? parser->context : "after a value");
  if (since != at) ice_text_append(&cause, " that began on line %zu", since + 1);
  refuse(text, at, cause,
         "check the indentation, the brackets and the space after each key's colon, and quote "
         "any value that has a colon in it",
         err);
  const size_t first = at - scalar_line > MOST_LINES_BACK ? at - MOST_LINES_BACK : scalar_line;
  for (size_t above = at; !ice_error_name_character(line, err) && above > first; above--) {
    free(line);
    line = line_of(text, above - 1);
  }
  free(cause);
  free(line);
  return err->status;
}

typedef struct {
  int events, depth, documents;
  size_t scalar_line; /* on which the latest key or value began */
} event_counts;

static ice_status check_event(const ice_yaml_text *text, const yaml_event_t *event,
                              event_counts *seen, ice_error *err) {
  const yaml_event_type_t type = event->type;
  const size_t line = event->start_mark.line;
  seen->depth += type == YAML_MAPPING_START_EVENT || type == YAML_SEQUENCE_START_EVENT;
  seen->depth -= type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT;
  if (type == YAML_DOCUMENT_START_EVENT && ++seen->documents > 1)
    return refuse(text, line, "a second YAML document starts here", "remove the '---'", err);
  if (seen->depth > MOST_DEPTH)
    return refuse(text, line, "the nesting is too deep, at over 32 levels", "check the brackets",
                  err);
  if (++seen->events > (text->is_stored ? ICE_STORED_ALLOWANCE : 1) * MOST_EVENTS)
    return refuse(text, line, "this is too long for a deck, at over 10,000 keys and values",
                  "keep data in an HDF5 file", err);
  if (type != YAML_SCALAR_EVENT) return ICE_OK;

  seen->scalar_line = line;
  if (event->data.scalar.length > LONGEST_SCALAR)
    return refuse(text, line, "this is too long for a deck, at over 65,536 bytes in one value",
                  "keep data in an HDF5 file", err);
  if (event->data.scalar.tag && event->data.scalar.tag[0] == '!')
    return refuse(text, line, "YAML takes a leading ! for a tag", quote_it, err);
  if (strlen((const char *)event->data.scalar.value) != event->data.scalar.length)
    return refuse(text, line, "the text holds a null character", "remove it", err);
  return ICE_OK;
}

static ice_status start_parser(const ice_yaml_text *text, yaml_parser_t *parser, ice_error *err) {
  if (!yaml_parser_initialize(parser))
    return ice_fail(err, ICE_SYSTEM_FAULT, "%s: out of memory", text->name);
  yaml_parser_set_input_string(parser, (const unsigned char *)text->bytes, text->length);
  return ICE_OK;
}

/* A first pass, since libyaml's loader sets no limits and drops what follows the first document. */
static ice_status check_events(const ice_yaml_text *text, ice_error *err) {
  yaml_parser_t parser;
  if (start_parser(text, &parser, err)) return err->status;
  event_counts seen = {0};
  for (bool more = true; more;) {
    yaml_event_t event;
    if (!yaml_parser_parse(&parser, &event)) {
      refuse_syntax(text, &parser, seen.scalar_line, err);
      break;
    }
    more = !check_event(text, &event, &seen, err) && event.type != YAML_STREAM_END_EVENT;
    yaml_event_delete(&event);
  }
  yaml_parser_delete(&parser);
  return err->status;
}

ice_status ice_yaml_load(const ice_yaml_text *text, yaml_document_t *document, ice_error *err) {
  yaml_parser_t parser;
  if (check_events(text, err) || start_parser(text, &parser, err)) return err->status;
  if (!yaml_parser_load(&parser, document)) refuse_syntax(text, &parser, 0, err);
  yaml_parser_delete(&parser);
  return err->status;
}
