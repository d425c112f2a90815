#include "record/key.h"

#include "record/names/vocabulary.h"

#include <string.h>

const char *ra_key_metric(const RaKey *key)
{
    return key->path[g_strv_length((char **)key->path) - 1];
}

/* Journals store a launch's table rows as part of the metric, as in tg128_tps[n_depth=4096]. */
static size_t length_before_fields(const char *metric)
{
    return strcspn(metric, "[");
}

/* The length of `suffix` if the first `length` bytes of `metric` end in it, and otherwise 0. */
static size_t suffix_length(const char *metric, size_t length, const char *suffix)
{
    size_t count = strlen(suffix);
    return count <= length && strncmp(metric + length - count, suffix, count) == 0 ? count : 0;
}

/* The offset in `metric` at which an arm is inserted: before a unit suffix, if there is one. */
static size_t arm_position(const char *metric)
{
    size_t length = length_before_fields(metric);
    for (const char *const *unit = ra_name_list_words(RA_NAMES_UNIT_SUFFIX); *unit; unit++)
        if (suffix_length(metric, length, *unit) && !suffix_length(metric, length, "_per_s"))
            return length - strlen(*unit);
    return length;
}

static void append_fields(GString *name, const RaRow *row, const RaNaming *naming)
{
    char separator = '[';
    for (guint i = 0; i < row->field_count; i++) {
        const RaField *field = &row->fields[i];
        if (!ra_naming_shows(naming, row->table, field->key))
            continue;
        g_string_append_printf(name, "%c%s=%s", separator, ra_context_short_key(field->key),
                               field->value);
        separator = ',';
    }
    if (separator == ',')
        g_string_append_c(name, ']');
}

char *ra_key_name(const RaKey *key, const RaNaming *naming)
{
    GString *name = g_string_sized_new(63);
    const char *const *part = key->path;
    for (; part[1]; part++)
        g_string_append_c(g_string_append(name, *part), '.');
    if (key->arm) {
        size_t position = arm_position(*part);
        g_string_append_printf(name, "%.*s_%s%s", (int)position, *part, key->arm, *part + position);
    } else {
        g_string_append(name, *part);
    }
    if (key->row && naming)
        append_fields(name, key->row, naming);
    return g_string_free(name, FALSE);
}

char *ra_derived_metric(const char *metric, const char *arm, RaDerivation derivation)
{
    /* A ratio has no unit, so it drops "_tps". A delta keeps its unit at the end. */
    bool is_ratio = derivation == RA_RATIO;
    size_t tail = is_ratio ? length_before_fields(metric) : arm_position(metric);
    size_t head = tail - (is_ratio ? suffix_length(metric, tail, "_tps") : 0);
    return g_strdup_printf("%.*s_%s%s%s%s", (int)head, metric, arm ? arm : "", arm ? "_" : "",
                           is_ratio ? "ratio" : "delta", metric + tail);
}
