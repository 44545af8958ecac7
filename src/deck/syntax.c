#include "deck/syntax.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Far beyond any real deck, and small enough that work which grows as their square is quick. */
enum { MOST_DEPTH = 32, MOST_EVENTS = 10000, LONGEST_SCALAR = 65536 };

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

typedef struct {
  char text[1024];
} excerpt;

/* A line without its comment. Leaving out zero bytes makes the ASCII in UTF-16 legible too. */
static excerpt line_of(const ice_yaml_text *text, size_t wanted) {
  excerpt line = {{0}};
  size_t number = 0, used = 0;
  for (size_t i = 0; i < text->length && number <= wanted && used + 1 < sizeof line.text; i++) {
    if (text->bytes[i] == '\n')
      number++;
    else if (number == wanted && text->bytes[i])
      line.text[used++] = text->bytes[i];
  }
  line.text[strcspn(line.text, "#")] = '\0';
  return line;
}

static ice_status refuse_encoding(const ice_yaml_text *text, size_t offset, ice_error *err) {
  size_t line = 0;
  for (size_t i = 0; i < offset && i < text->length; i++) line += text->bytes[i] == '\n';
  return refuse(text, line, "a byte here is not part of UTF-8 text",
                "save the deck as plain text in UTF-8", err);
}

static ice_status refuse_syntax(const ice_yaml_text *text, const yaml_parser_t *parser,
                                ice_error *err) {
  if (parser->error == YAML_MEMORY_ERROR)
    return ice_fail(err, ICE_SYSTEM_FAULT, "%s: out of memory", text->name);
  if (parser->error == YAML_READER_ERROR) return refuse_encoding(text, parser->problem_offset, err);

  const size_t at = parser->problem_mark.line, since = parser->context_mark.line;
  const excerpt line = line_of(text, at);
  if (strncmp(line.text, "```", 3) == 0)
    return refuse(text, at, "this is the fence of a Markdown block", "remove the line", err);
  if (line.text[strspn(line.text, " ")] == '\t')
    return refuse(text, at, "the line is indented with a tab", "use spaces", err);
  if (strchr(line.text, '?'))
    return refuse(text, at, "YAML takes the signs of 'a ? b : c' for its own", quote_it, err);
  if (strstr(line.text, ": !"))
    return refuse(text, at, "YAML takes a leading ! for a tag", quote_it, err);

  char *cause = ice_text_format("this is not valid YAML: %s", parser->problem);
  if (parser->context) ice_text_append(&cause, " %s", parser->context);
  if (parser->context && since != at) ice_text_append(&cause, " that began on line %zu", since + 1);
  refuse(text, at, cause,
         "check the indentation, the brackets and the space after each key's colon, and quote "
         "any value that has a colon in it",
         err);
  free(cause);
  return err->status;
}

typedef struct {
  int events, depth, documents;
} tally;

static ice_status check_event(const ice_yaml_text *text, const yaml_event_t *event, tally *seen,
                              ice_error *err) {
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

/* YAML would read such a line as a text that runs on, and stumble somewhere else or not at all. */
static ice_status check_colons(const ice_yaml_text *text, ice_error *err) {
  static const char false_colon[] = ":" ICE_NO_BREAK_SPACE;
  const size_t length = strlen(false_colon);
  bool in_key = true;
  for (size_t i = 0, line = 0; i + length <= text->length; i++) {
    const unsigned char letter = (unsigned char)text->bytes[i];
    if (in_key && memcmp(text->bytes + i, false_colon, length) == 0)
      return refuse(text, line, "a no-break space follows the colon",
                    "type an ordinary space in its place", err);
    line += letter == '\n';
    in_key = letter == '\n' || (in_key && (isalnum(letter) || strchr(" ._", letter)));
  }
  return ICE_OK;
}

/* A first pass, since libyaml's loader sets no limits and drops what follows the first document. */
static ice_status survey(const ice_yaml_text *text, ice_error *err) {
  yaml_parser_t parser;
  if (start_parser(text, &parser, err)) return err->status;
  tally seen = {0};
  for (bool more = true; more;) {
    yaml_event_t event;
    if (!yaml_parser_parse(&parser, &event)) {
      refuse_syntax(text, &parser, err);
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
  if (check_colons(text, err) || survey(text, err) || start_parser(text, &parser, err))
    return err->status;
  if (!yaml_parser_load(&parser, document)) refuse_syntax(text, &parser, err);
  yaml_parser_delete(&parser);
  return err->status;
}
