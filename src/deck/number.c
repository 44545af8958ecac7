#include "deck/number.h"

#include "base/text.h"
#include "deck/token.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* Reads digits and the sign that must follow them. */
static bool take_count(const char **text, char ending, double *count) {
  const size_t digits = strspn(*text, "0123456789");
  if (digits == 0 || (*text)[digits] != ending) return false;
  *count = strtod(*text, NULL);
  *text += digits + 1;
  return true;
}

static bool split_clock(const char *text, ice_number *number) {
  double days = 0, hours = 0, minutes = 0, seconds = 0;
  take_count(&text, '-', &days);
  if (!take_count(&text, ':', &hours) || !take_count(&text, ':', &minutes) ||
      !take_count(&text, '\0', &seconds))
    return false;
  *number = (ice_number){((days * 24 + hours) * 60 + minutes) * 60 + seconds, "s"};
  return true;
}

bool ice_number_split(const char *text, ice_quantity quantity, ice_number *number) {
  if (quantity == ICE_UNIT_WALL_TIME && split_clock(text, number)) return true;
  ice_token token = ice_token_at(text);
  const bool negative = ice_token_is(token, "-");
  if (negative || ice_token_is(token, "+")) token = ice_token_at(token.end);
  if (token.kind != ICE_TOKEN_NUMBER) return false;
  const char *unit = ice_token_at(token.end).start;
  *number = (ice_number){negative ? -token.number : token.number, unit};
  if (quantity == ICE_UNIT_WALL_TIME && *unit == ':')
    return true; /* to be told which forms there are */
  return !*unit || isalpha((unsigned char)*unit) || *unit == '/' || strncmp(unit, "1/", 2) == 0;
}

static ice_status refuse_unit(const char *unit, ice_quantity quantity, ice_error *err) {
  if (*unit == ':')
    return ice_fail(err, ICE_BAD_INPUT, "the time is ambiguous; write H:MM:SS, or give a unit");
  ice_error cause = {0};
  double factor = 0;
  if (quantity == ICE_UNIT_PURE_NUMBER ||
      !ice_unit_factor(quantity, unit, ICE_ANY_BASIS, &factor, &cause))
    ice_fail(&cause, ICE_BAD_INPUT, "the unit '%.80s' is unknown; correct it or leave it out",
             unit);
  return ice_fail(err, ICE_BAD_INPUT,
                  "%s (only a lone number can have a unit, and a product needs a *)",
                  cause.message);
}

ice_status ice_number_convert(ice_number number, const ice_quantity *quantity, ice_unit_basis basis,
                              double *in_deck_units, double *si, ice_error *err) {
  ice_quantity measured = ICE_UNIT_PURE_NUMBER;
  if (!ice_unit_identify(number.unit, &measured) && strcmp(number.unit, "SI") != 0)
    return refuse_unit(number.unit, quantity ? *quantity : ICE_UNIT_PURE_NUMBER, err);
  if (quantity) measured = *quantity;
  double factor = 1;
  if (ice_unit_factor(measured, number.unit, basis, &factor, err)) return err->status;
  *si = number.value * factor;
  *in_deck_units = number.value * (factor / ice_deck_unit_factor(measured, basis.year));
  return ICE_OK;
}

ice_status ice_number_check(const ice_key *key, double in_deck_units, double si, ice_error *err) {
  const char *or_auto = key->allows_auto ? ", or auto" : "";
  if (!isfinite(in_deck_units) && !ice_key_accepts(key, in_deck_units))
    return ice_fail(err, ICE_BAD_INPUT, "the value is %s; give a finite number%s",
                    isnan(in_deck_units) ? "NaN" : "infinite", or_auto);
  if (key->kind == ICE_KEY_INTEGER && in_deck_units != floor(in_deck_units))
    return ice_fail(err, ICE_BAD_INPUT, "%s is not a whole number; give one%s",
                    ice_exact(in_deck_units).text, or_auto);
  /* A tiny number can be in range, and yet be 0 once it is in SI. */
  if (!ice_key_accepts(key, si == 0 ? 0 : in_deck_units))
    return ice_fail(err, ICE_BAD_INPUT, "%s is out of range; give a value that is %s%s",
                    ice_exact(in_deck_units).text, ice_key_range_text(key).text, or_auto);
  return ICE_OK;
}
