#include "cli/text/json.h"

#include <math.h>

#include "cli/text/escape.h"

static void break_line(Json *json, int indent) {
    text_add_format(json->text, "\n%*s", 2 * indent, "");
}

static void begin_value(Json *json, const char *key) {
    if (json->has_member) {
        text_add_char(json->text, ',');
    }
    if (json->depth > 0 && json->depth <= json->broken_levels) {
        break_line(json, json->depth);
    } else if (json->has_member) {
        text_add_char(json->text, ' ');
    }
    if (key) {
        add_json_string(json->text, key);
        text_add(json->text, ": ");
    }
    json->has_member = true;
}

static void open_with(Json *json, const char *key, char bracket) {
    begin_value(json, key);
    text_add_char(json->text, bracket);
    json->depth++;
    json->has_member = false;
}

static void close_with(Json *json, char bracket) {
    if (json->has_member && json->depth <= json->broken_levels) {
        break_line(json, json->depth - 1);
    }
    text_add_char(json->text, bracket);
    json->depth--;
    json->has_member = true;
}

void json_open_object(Json *json, const char *key) {
    open_with(json, key, '{');
}

void json_close_object(Json *json) {
    close_with(json, '}');
}

void json_open_array(Json *json, const char *key) {
    open_with(json, key, '[');
}

void json_close_array(Json *json) {
    close_with(json, ']');
}

void json_raw(Json *json, const char *key, const char *value) {
    begin_value(json, key);
    text_add(json->text, value);
}

void json_null(Json *json, const char *key) {
    json_raw(json, key, "null");
}

void json_string(Json *json, const char *key, const char *value) {
    if (!value) {
        json_null(json, key);
        return;
    }
    begin_value(json, key);
    add_json_string(json->text, value);
}

void json_integer(Json *json, const char *key, Wide value) {
    json_raw(json, key, str_from_wide(json->text->arena, value));
}

void json_bool(Json *json, const char *key, bool value) {
    json_raw(json, key, value ? "true" : "false");
}

void json_real(Json *json, const char *key, double value) {
    json_raw(json, key, isfinite(value) ? str_format(json->text->arena, "%.15g", value) : "null");
}

void json_strings(Json *json, const char *key, const char *const *values, size_t count) {
    json_open_array(json, key);
    for (size_t i = 0; i < count; i++) {
        json_string(json, NULL, values[i]);
    }
    json_close_array(json);
}
