#include "readers/folder/path_fields.h"

#include "base/number.h"
#include "readers/folder/names/series.h"
#include "record/names/vocabulary.h"

#include <string.h>

struct RaPathPattern {
    GRegex *regex;    /* group 1 is the whole match, and the fields follow */
    GPtrArray *names; /* of the fields, in order */
};

void ra_path_pattern_free(RaPathPattern *pattern)
{
    g_clear_pointer(&pattern->regex, g_regex_unref);
    g_ptr_array_unref(pattern->names);
    g_free(pattern);
}

/* `at` is at a brace. Returns the length of the field with both braces, or 0 on an error. */
static size_t add_field(RaPathPattern *pattern, const char *at, GError **error)
{
    size_t length = strcspn(at + 1, "{}/*,=[] ");
    if (*at != '{' || length == 0 || at[length + 1] != '}') {
        ra_fail(error, "expected a field's name between braces, as in load{load}.json");
        return 0;
    }
    g_autofree char *name = g_strndup(at + 1, length);
    if (g_ptr_array_find_with_equal_func(pattern->names, name, g_str_equal, NULL)) {
        ra_fail(error, "{%s} appears twice. Write * for one of them", name);
        return 0;
    }
    g_ptr_array_add(pattern->names, g_steal_pointer(&name));
    return length + 2;
}

static bool compile(RaPathPattern *pattern, const char *text, GError **error)
{
    if (!g_utf8_validate(text, -1, NULL))
        return ra_fail(error, "not UTF-8 text");
    g_autoptr(GString) regex = g_string_new("(?:^|/)(");
    for (size_t length; *text; text += length) {
        length = strcspn(text, "*{}");
        if (length > 0) {
            g_autofree char *literal = g_regex_escape_string(text, (int)length);
            g_string_append(regex, literal);
        } else if (*text == '*') {
            length = strspn(text, "*");
            g_string_append(regex, "[^/]*");
        } else {
            length = add_field(pattern, text, error);
            if (length == 0)
                return false;
            g_string_append(regex, "([^/]+?)");
        }
    }
    pattern->regex = g_regex_new(g_string_append(regex, ")\\z")->str, 0, 0, error);
    return pattern->regex != NULL;
}

RaPathPattern *ra_path_pattern_new(const char *text, GError **error)
{
    g_autoptr(RaPathPattern) pattern = g_new0(RaPathPattern, 1);
    pattern->names = g_ptr_array_new_with_free_func(g_free);
    if (compile(pattern, text, error))
        return g_steal_pointer(&pattern);
    ra_fail_at(error, "--fields '%s'", text);
    return NULL;
}

bool ra_path_pattern_matches(const RaPathPattern *pattern, const RaFileEntry *entry)
{
    g_autofree char *path = g_filename_display_name(entry->path);
    return g_regex_match(pattern->regex, path, 0, NULL);
}

/* {run} numbers the repeats, as a column of that name does. {seed} is a field. */
static bool marks_repeats(const char *name)
{
    return ra_name_in(name, RA_NAMES_INDEX_COLUMN) ||
           (ra_name_in(name, RA_NAMES_REPEAT_COUNTER) && ra_context_role(name) != RA_ROLE_SEED);
}

static void add_path_field(RaPart *part, const char *name, const char *value)
{
    RaRun *run = part->run;
    g_autofree char *key = g_strconcat("settings.", name, NULL);
    /* c008 gives the number 8, but a version such as 1.10 stays text. */
    double number = 0;
    bool is_number = ra_number_parse(value, &number) &&
                     ((strlen(value) < 15 && !value[strspn(value, "0123456789")]) ||
                      g_str_equal(value, ra_number_exact(number).text));
    RaField field = {ra_run_intern(run, key),
                     ra_run_intern(run, is_number ? ra_number_exact(number).text : value),
                     is_number};
    g_array_append_val(part->path_fields, field);

    /* What the file itself says under this name must still be compared between runs. */
    const RaField *stated = ra_run_field(run, key);
    if (stated && !g_str_equal(stated->value, field.value)) {
        g_autofree char *other_key = g_strconcat("settings.in_file.", name, NULL);
        ra_run_set_field(run, (RaField){other_key, stated->value, stated->is_json});
    }
    ra_run_set_field(run, field);
}

void ra_path_pattern_apply(const RaPathPattern *pattern, const RaFileEntry *entry, RaPart *part)
{
    g_autofree char *path = g_filename_display_name(entry->path);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(pattern->regex, path, 0, &match))
        return;
    part->path_fields = g_array_new(FALSE, FALSE, sizeof(RaField));
    g_autofree char *rest = g_strdup(path);
    int start = 0;
    int end = 0;
    for (guint i = 0; i < pattern->names->len; i++) {
        g_match_info_fetch_pos(match, (int)i + 2, &start, &end);
        g_autofree char *value = g_strndup(path + start, (gsize)(end - start));
        if (!marks_repeats(pattern->names->pdata[i]))
            add_path_field(part, pattern->names->pdata[i], value);
        memset(rest + start, '-', (size_t)(end - start));
    }
    /* What the fields leave of the name may still tell two files apart. */
    size_t inside = g_str_has_suffix(path, entry->name) ? strlen(path) - strlen(entry->name) : 0;
    part->series = ra_series_from_name(part->run, rest + inside);
    g_match_info_fetch_pos(match, 1, &start, &end);
    rest[MAX(inside, (size_t)start)] = '\0';
    part->series.sign = RA_SIGN_SAME_FIELDS;
    part->series.likely_name = ra_series_from_name(part->run, rest + inside).name;
}
