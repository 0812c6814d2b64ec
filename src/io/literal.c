#include "io/literal.h"

#include <string.h>

enum { QUOTED_BYTES = 24, LAST_CODE_POINT = 0x10FFFF };

static bool is_one_of(char letter, const char *set) { return letter != 0 && strchr(set, letter); }

static bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

static bool is_space(char letter) {
  return letter == ' ' || letter == '\t' || letter == '\r' || letter == '\n';
}

char pit_literal_peek(pit_literal *text) {
  const char *at = text->at;
  while (at < text->end && is_space(*at)) at++;
  text->at = at;
  if (at == text->end) return 0;
  return *at;
}

bool pit_literal_take(pit_literal *text, const char *word) {
  pit_literal_peek(text);
  const char *at = text->at;
  for (; *word; word++)
    if (at == text->end || *at++ != *word) return false;
  text->at = at;
  return true;
}

pit_status pit_literal_refuse(pit_literal *text, const char *expected) {
  char found[QUOTED_BYTES + 1] = {0};
  for (int i = 0; i < pit_min(QUOTED_BYTES, text->end - text->at); i++) {
    found[i] = text->at[i];
    if (found[i] < ' ' || found[i] > '~') found[i] = '?';
  }
  return pit_fail(PIT_ERROR_FORMAT, "malformed header at character %td: expected %s, found %s",
                  text->at - text->begin, expected, found[0] ? found : "its end");
}

pit_status pit_literal_expect(pit_literal *text, const char *word) {
  return pit_literal_take(text, word) ? PIT_OK : pit_literal_refuse(text, word);
}

pit_status pit_literal_comma(pit_literal *text, char closing) {
  if (pit_literal_take(text, ",") || pit_literal_peek(text) == closing) return PIT_OK;
  return pit_literal_refuse(text, "a comma or a closing bracket");
}

static void put_utf8(pit_literal *text, uint32_t code) {
  static const uint32_t lead[] = {0, 0xC0, 0xE0, 0xF0};
  int rest = (code >= 0x80) + (code >= 0x800) + (code >= 0x10000);
  *text->strings++ = (char)(lead[rest] | code >> 6 * rest);
  while (rest-- > 0) *text->strings++ = (char)(0x80 | (code >> 6 * rest & 0x3F));
}

static pit_status take_code_point(pit_literal *text, int digit_count) {
  char digits[9] = {0};
  memcpy(digits, text->at, (size_t)pit_min(digit_count, text->end - text->at));
  unsigned long code = strtoul(digits, NULL, 16);
  if (strspn(digits, "0123456789abcdefABCDEF") != (size_t)digit_count || code > LAST_CODE_POINT)
    return pit_literal_refuse(text, "a character's number");
  if (code == 0) return pit_literal_refuse(text, "a character other than NUL");
  text->at += digit_count;
  put_utf8(text, (uint32_t)code);
  return PIT_OK;
}

/* The escapes that Python's repr writes; the backslash has been taken. */
static pit_status take_escape(pit_literal *text) {
  static const char letters[] = "\\'\"nrt", meanings[] = "\\'\"\n\r\t";
  if (text->at == text->end || !is_one_of(*text->at, "\\'\"nrtxuU"))
    return pit_literal_refuse(text, "an escape sequence");
  char letter = *text->at++;
  if (!is_one_of(letter, letters))
    return take_code_point(text, letter == 'x' ? 2 : letter == 'u' ? 4 : 8);
  *text->strings++ = meanings[strchr(letters, letter) - letters];
  return PIT_OK;
}

pit_status pit_literal_string(pit_literal *text, const char **out) {
  pit_literal_take(text, "u"); /* Python 2 marks Unicode so. */
  char quote = pit_literal_peek(text);
  if (quote != '\'' && quote != '"') return pit_literal_refuse(text, "a string");
  *out = text->strings;
  for (text->at++; text->at < text->end && *text->at;) {
    char letter = *text->at++;
    if (letter == quote) {
      *text->strings++ = 0;
      return PIT_OK;
    }
    if (letter == '\\')
      PIT_TRY(take_escape(text));
    else if (text->latin1 && (letter & 0x80))
      put_utf8(text, (unsigned char)letter);
    else
      *text->strings++ = letter;
  }
  return pit_literal_refuse(text, "a closing quote");
}

pit_status pit_literal_bool(pit_literal *text, bool *out) {
  *out = pit_literal_take(text, "True");
  if (*out || pit_literal_take(text, "False")) return PIT_OK;
  return pit_literal_refuse(text, "True or False");
}

static pit_status take_extent(pit_literal *text, int64_t *out) {
  if (!is_digit(pit_literal_peek(text))) return pit_literal_refuse(text, "an extent of 0 or more");
  for (*out = 0; text->at < text->end && is_digit(*text->at); text->at++)
    if (!pit_mul(out, *out, 10) || !pit_add(out, *out, *text->at - '0'))
      return pit_fail(PIT_ERROR_OVERFLOW, "an extent in the header does not fit in 64 bits");
  pit_literal_take(text, "L"); /* Python 2 marks long integers so. */
  return PIT_OK;
}

pit_status pit_literal_dims(pit_literal *text, pit_dims *out) {
  *out = PIT_SCALAR;
  PIT_TRY(pit_literal_expect(text, "("));
  while (!pit_literal_take(text, ")")) {
    int64_t extent = 0;
    PIT_TRY(take_extent(text, &extent));
    if (out->rank == PIT_MAX_RANK)
      return pit_fail(PIT_ERROR_SHAPE, "expected at most %d axes, found more", PIT_MAX_RANK);
    out->at[out->rank++] = extent;
    PIT_TRY(pit_literal_comma(text, ')'));
  }
  return PIT_OK;
}
