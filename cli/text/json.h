/* Writes JSON into a Text. Start one as `Json json = {.text = &text};`. */
#ifndef MULLION_CLI_TEXT_JSON_H
#define MULLION_CLI_TEXT_JSON_H

#include "analyzer/base/text.h"

typedef struct {
    Text *text;
    int broken_levels; /* objects and arrays this deep or less get a line for each member */
    int depth;
    bool has_member;
} Json;

/* `key` names the member inside an object, and is NULL elsewhere. */

void json_open_object(Json *json, const char *key);
void json_close_object(Json *json);
void json_open_array(Json *json, const char *key);
void json_close_array(Json *json);

/* NULL is written as null. Bytes that are not UTF-8 become U+FFFD, and it can end no HTML tag. */
void json_string(Json *json, const char *key, const char *value);
void json_integer(Json *json, const char *key, Wide value);
void json_bool(Json *json, const char *key, bool value);

/* What is not finite is written as null. */
void json_real(Json *json, const char *key, double value);

/* A value that is JSON already. */
void json_raw(Json *json, const char *key, const char *value);
void json_null(Json *json, const char *key);
void json_strings(Json *json, const char *key, const char *const *values, size_t count);

#endif
