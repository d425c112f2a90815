#include "formats/syntax/yaml.h"

#include "formats/syntax/lines.h"

#include <string.h>
#include <yaml.h>

typedef struct {
    yaml_parser_t parser;
    yaml_event_t event;
    GHashTable *anchors; /* name to a value that is complete */
    /* Aliases of aliases can make a small file huge, so copying spends from this. */
    gssize bytes_left;
} Parser;

static bool next_event(Parser *parser)
{
    yaml_event_delete(&parser->event);
    return yaml_parser_parse(&parser->parser, &parser->event);
}

static cJSON *scalar_value(const yaml_event_t *event)
{
    const char *text = (const char *)event->data.scalar.value;
    if (!g_utf8_validate(text, -1, NULL))
        return NULL;
    if (event->data.scalar.style != YAML_PLAIN_SCALAR_STYLE)
        return cJSON_CreateString(text);
    if (!*text || g_str_equal(text, "~") || g_ascii_strcasecmp(text, "null") == 0)
        return cJSON_CreateNull();
    if (g_ascii_strcasecmp(text, "true") == 0 || g_ascii_strcasecmp(text, "false") == 0)
        return cJSON_CreateBool(g_ascii_tolower(*text) == 't');
    /* Numbers stay text, as in a table, so that version 1.10 keeps its last digit. */
    return cJSON_CreateString(text);
}

static bool can_copy(Parser *parser, const cJSON *node, int depth)
{
    parser->bytes_left -= (gssize)(sizeof *node + (node->string ? strlen(node->string) : 0) +
                                   (node->valuestring ? strlen(node->valuestring) : 0));
    bool ok = parser->bytes_left > 0 && depth <= RA_MAX_JSON_DEPTH;
    for (const cJSON *child = node->child; ok && child; child = child->next)
        ok = can_copy(parser, child, depth + 1);
    return ok;
}

static cJSON *read_value(Parser *parser, int depth);

static bool read_members(Parser *parser, cJSON *container, int depth)
{
    g_autoptr(GHashTable) keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    while (next_event(parser)) {
        yaml_event_type_t type = parser->event.type;
        if (type == YAML_MAPPING_END_EVENT || type == YAML_SEQUENCE_END_EVENT)
            return true;
        char *key = NULL;
        if (cJSON_IsObject(container)) {
            if (type != YAML_SCALAR_EVENT)
                return false;
            key = g_utf8_make_valid((const char *)parser->event.data.scalar.value, -1);
            if (!g_hash_table_add(keys, key) || !next_event(parser))
                return false;
        }
        cJSON *value = read_value(parser, depth + 1);
        if (!value)
            return false;
        if (key)
            cJSON_AddItemToObject(container, key, value);
        else
            cJSON_AddItemToArray(container, value);
    }
    return false;
}

/* Reads the value that starts with the current event. */
static cJSON *read_value(Parser *parser, int depth)
{
    const yaml_event_t *event = &parser->event;
    if (event->type == YAML_ALIAS_EVENT) {
        const cJSON *original = g_hash_table_lookup(parser->anchors, event->data.alias.anchor);
        return original && can_copy(parser, original, depth) ? cJSON_Duplicate(original, true)
                                                             : NULL;
    }
    bool is_scalar = event->type == YAML_SCALAR_EVENT;
    bool is_mapping = event->type == YAML_MAPPING_START_EVENT;
    if (depth > RA_MAX_JSON_DEPTH ||
        !(is_scalar || is_mapping || event->type == YAML_SEQUENCE_START_EVENT))
        return NULL;
    g_autofree char *anchor =
        g_strdup((const char *)(is_scalar    ? event->data.scalar.anchor
                                : is_mapping ? event->data.mapping_start.anchor
                                             : event->data.sequence_start.anchor));
    g_autoptr(cJSON) value = is_scalar    ? scalar_value(event)
                             : is_mapping ? cJSON_CreateObject()
                                          : cJSON_CreateArray();
    if (!value || (!is_scalar && !read_members(parser, value, depth)))
        return NULL;
    if (anchor)
        g_hash_table_insert(parser->anchors, g_steal_pointer(&anchor), value);
    return g_steal_pointer(&value);
}

/* Most files are not YAML, and their first line shows it. */
static bool starts_with_key(const char *text)
{
    RaLine line = ra_line_first(text);
    while (line.start && (ra_line_trim(line).length == 0 || ra_line_starts(line, "#") ||
                          ra_line_starts(line, "---")))
        line = ra_line_next(line);
    return line.start && !strchr("{[", *line.start) &&
           line.start[strcspn(line.start, ":,\n")] == ':';
}

static cJSON *read_only_document(Parser *parser)
{
    const int events_to_first_value = 3; /* the start of the stream and of the document, and it */
    for (int i = 0; i < events_to_first_value; i++)
        if (!next_event(parser))
            return NULL;
    g_autoptr(cJSON) root = read_value(parser, 0);
    if (!cJSON_IsObject(root) || !next_event(parser))
        return NULL;
    return next_event(parser) && parser->event.type == YAML_STREAM_END_EVENT
               ? g_steal_pointer(&root)
               : NULL;
}

cJSON *ra_yaml_parse(const char *text)
{
    Parser parser = {.bytes_left = 4 * RA_MAX_YAML_BYTES};
    if (!starts_with_key(text) || strlen(text) > RA_MAX_YAML_BYTES ||
        !yaml_parser_initialize(&parser.parser))
        return NULL;
    g_autoptr(GHashTable) anchors = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    parser.anchors = anchors;
    yaml_parser_set_input_string(&parser.parser, (const unsigned char *)text, strlen(text));
    cJSON *root = read_only_document(&parser);
    yaml_event_delete(&parser.event);
    yaml_parser_delete(&parser.parser);
    return root;
}
