#include "base/json/deferred.h"

#include <string.h>

#define MAX_DEFERRED 16

typedef struct {
    const char *key;
    const char *start;
    const char *end;
} Span;

/* Returns the closing quote of the string that opens at `at`, or NULL. */
static const char *end_of_string(const char *at, const char *end)
{
    while ((at = memchr(at + 1, '"', (size_t)(end - at - 1)))) {
        const char *before = at;
        while (before[-1] == '\\')
            before--;
        if ((at - before) % 2 == 0)
            break;
    }
    return at;
}

/* Returns the comma or brace after the value that starts at `at`, or NULL. */
static const char *end_of_value(const char *at, const char *end)
{
    for (int depth = 0; at < end; at++) {
        if (*at == '"' && !(at = end_of_string(at, end)))
            return NULL;
        if (depth == 0 && (*at == ',' || *at == '}'))
            return at;
        depth += (*at == '{' || *at == '[') - (*at == '}' || *at == ']');
    }
    return NULL;
}

static const char *find_key(const char *const *keys, const char *start, size_t length)
{
    for (; *keys; keys++)
        if (**keys == *start && strlen(*keys) == length && memcmp(*keys, start, length) == 0)
            return *keys;
    return NULL;
}

/* Returns how many spans it found, or -1 if the members are not laid out as expected. */
static int find_spans(const char *at, const char *end, const char *const *keys, Span *spans)
{
    int count = 0;
    for (char expected = '{'; *at == expected; expected = ',') {
        const char *key = at + 1 + (at + 1 < end && at[1] == ' ');
        const char *key_end = key < end && *key == '"' ? end_of_string(key, end) : NULL;
        if (!key_end || end - key_end < 3 || key_end[1] != ':')
            return -1;
        const char *value = key_end + 2 + (key_end[2] == ' ');
        if (!(at = end_of_value(value, end)))
            return -1;
        const char *known = find_key(keys, key + 1, (size_t)(key_end - key - 1));
        if (known && count < MAX_DEFERRED && at > value)
            spans[count++] = (Span){known, value, at};
    }
    return *at == '}' ? count : -1;
}

cJSON *ra_json_parse_deferring(const char *text, size_t length, const char *const *keys)
{
    Span spans[MAX_DEFERRED];
    const char *end = text + length;
    int count = length > 0 ? find_spans(text, end, keys, spans) : -1;
    if (count < 0)
        return NULL;
    g_autoptr(GString) rest = g_string_sized_new(1 << 9);
    for (int i = 0; i < count; text = spans[i++].end)
        g_string_append(g_string_append_len(rest, text, spans[i].start - text), "null");
    g_string_append_len(rest, text, end - text);
    cJSON *object = ra_json_parse(rest->str, RA_FIRST_LINE, NULL);
    for (int i = 0; object && i < count; i++) {
        cJSON *member = (cJSON *)ra_json_get(object, spans[i].key);
        size_t size = (size_t)(spans[i].end - spans[i].start);
        member->type = cJSON_Raw;
        member->valuestring = g_strndup(spans[i].start, size);
    }
    return object;
}

const char *ra_json_deferred_text(const cJSON *object, const char *key)
{
    const cJSON *member = ra_json_get(object, key);
    return cJSON_IsRaw(member) ? member->valuestring : NULL;
}

bool ra_json_parse_deferred(cJSON *object, const char *key, GError **error)
{
    const char *text = ra_json_deferred_text(object, key);
    if (!text)
        return true;
    cJSON *value = ra_json_parse(text, RA_FIRST_LINE, NULL);
    if (!value)
        return ra_fail(error, "\"%s\" is not valid JSON", key);
    /* The member itself stays, since the caller may be walking over the object. */
    cJSON *member = (cJSON *)ra_json_get(object, key);
    const cJSON unparsed = *member;
    *member = *value;
    member->prev = unparsed.prev;
    member->next = unparsed.next;
    member->string = unparsed.string;
    *value = (cJSON){.type = cJSON_Raw, .valuestring = unparsed.valuestring};
    cJSON_Delete(value);
    return true;
}
