#include "deck/token.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool in_name(char c) { return isalnum((unsigned char)c) || c == '_'; }

static const char *end_of_sign(const char *text) {
  static const char *const pairs[] = {"<=", ">=", "==", "!=", "&&", "||", "**"};
  for (int i = 0; i < ICE_COUNT(pairs); i++)
    if (strncmp(text, pairs[i], 2) == 0) return text + 2;
  do text++;
  while ((*text & 0xc0) == 0x80); /* the rest of a UTF-8 character */
  return text;
}

ice_token ice_token_at(const char *text) {
  text += strspn(text, " \t\r\n");
  ice_token token = {ICE_TOKEN_END, text, text, 0};
  if (isdigit((unsigned char)text[*text == '.'])) {
    char *end = NULL;
    token.kind = ICE_TOKEN_NUMBER;
    token.number = strtod(text, &end);
    token.end = end;
  } else if (in_name(*text)) {
    token.kind = ICE_TOKEN_NAME;
    while (in_name(*token.end)) token.end++;
  } else if (*text) {
    token.kind = ICE_TOKEN_SIGN;
    token.end = end_of_sign(text);
  }
  return token;
}

bool ice_token_is(ice_token token, const char *spelling) {
  const size_t length = (size_t)(token.end - token.start);
  return strncmp(token.start, spelling, length) == 0 && spelling[length] == '\0';
}
