#include "bundle/compare.h"

#include "base/json/print.h"
#include "base/text.h"
#include "bundle/figures.h"

#include <string.h>

enum { MOST_TOLD = 10, EXCERPT_BEFORE = 24, EXCERPT_LENGTH = 60 };

typedef struct {
    GPtrArray *mismatches;
    guint count;
} Walk;

static void tell(Walk *walk, const char *place, const char *difference)
{
    if (walk->count++ < MOST_TOLD)
        g_ptr_array_add(walk->mismatches, g_strdup_printf(RA_BUNDLE_VERDICT ": %s %s",
                                                          *place ? place : "it", difference));
}

static char *describe(const cJSON *node)
{
    g_autofree char *json = node ? ra_json_canonical(node) : NULL;
    return ra_text_shorten(json ? json : "nothing", EXCERPT_LENGTH);
}

static bool is_prose(const cJSON *node)
{
    static const char *const keys[] = {"reason",   "next_step",  "message",
                                       "evidence", "conclusion", NULL};
    return cJSON_IsString(node) && node->string && g_strv_contains(keys, node->string);
}

/* cJSON's own comparison allows numbers to differ a little. */
static bool is_same_value(const cJSON *published, const cJSON *computed)
{
    if (!published || !computed)
        return false;
    if (cJSON_IsNumber(published) && cJSON_IsNumber(computed))
        return published->valuedouble == computed->valuedouble;
    return cJSON_Compare(published, computed, true);
}

static void compare_nodes(Walk *walk, const char *place, const cJSON *published,
                          const cJSON *computed);

static void compare_objects(Walk *walk, const char *place, const cJSON *published,
                            const cJSON *computed)
{
    for (const cJSON *member = computed->child; member; member = member->next) {
        g_autofree char *inner = g_strconcat(place, *place ? "." : "", member->string, NULL);
        compare_nodes(walk, inner, ra_json_get(published, member->string), member);
    }
    for (const cJSON *member = published->child; member; member = member->next) {
        g_autofree char *inner = g_strconcat(place, *place ? "." : "", member->string, NULL);
        if (!ra_json_get(computed, member->string))
            compare_nodes(walk, inner, member, NULL);
    }
}

static void compare_lists(Walk *walk, const char *place, const cJSON *published,
                          const cJSON *computed)
{
    const cJSON *theirs = published->child;
    const cJSON *ours = computed->child;
    for (guint i = 0; theirs || ours; i++) {
        const char *name = ra_json_get_string(ours, "name");
        g_autofree char *inner =
            name ? g_strdup_printf("%s[%s]", place, name) : g_strdup_printf("%s[%u]", place, i);
        compare_nodes(walk, inner, theirs, ours);
        theirs = theirs ? theirs->next : NULL;
        ours = ours ? ours->next : NULL;
    }
}

static void compare_nodes(Walk *walk, const char *place, const cJSON *published,
                          const cJSON *computed)
{
    g_autofree char *difference = NULL;
    if (cJSON_IsObject(published) && cJSON_IsObject(computed)) {
        compare_objects(walk, place, published, computed);
    } else if (cJSON_IsArray(published) && cJSON_IsArray(computed)) {
        compare_lists(walk, place, published, computed);
    } else if (published && computed && is_prose(published) && is_prose(computed)) {
        difference =
            ra_figures_compare(published->valuestring, computed->valuestring, RA_AS_MARKDOWN);
    } else if (!is_same_value(published, computed)) {
        g_autofree char *found = describe(published);
        g_autofree char *wanted = describe(computed);
        difference = g_strdup_printf("has %s, where the records give %s", found, wanted);
    }
    if (difference)
        tell(walk, place, difference);
}

static void compare_verdicts(const char *published, const char *computed, GPtrArray *mismatches)
{
    g_autoptr(GError) cause = NULL;
    g_autoptr(cJSON) theirs = ra_json_parse(published, 1, &cause);
    g_autoptr(cJSON) ours = cJSON_Parse(computed);
    if (!theirs) {
        g_ptr_array_add(mismatches, g_strconcat(RA_BUNDLE_VERDICT ": ", cause->message, NULL));
        return;
    }
    Walk walk = {.mismatches = mismatches};
    compare_nodes(&walk, "", theirs, ours);
    if (walk.count > MOST_TOLD)
        g_ptr_array_add(mismatches,
                        g_strdup_printf(RA_BUNDLE_VERDICT ": and %u more", walk.count - MOST_TOLD));
}

static char *excerpt(const char *start)
{
    g_autofree char *line = g_strndup(start, strcspn(start, "\n"));
    return ra_text_shorten(line, EXCERPT_LENGTH);
}

/* Both texts are valid UTF-8, and they differ. */
static char *first_difference(const char *published, const char *computed)
{
    guint line = 1;
    size_t line_start = 0;
    size_t same = 0;
    for (; published[same] == computed[same]; same++) {
        line += published[same] == '\n';
        line_start = published[same] == '\n' ? same + 1 : line_start;
    }
    size_t start = same - MIN(same - line_start, EXCERPT_BEFORE);
    while (start > line_start && !g_ascii_isprint(published[start - 1]))
        start--;
    g_autofree char *found = excerpt(published + start);
    g_autofree char *wanted = excerpt(computed + start);
    return g_strdup_printf("line %u has \"%s\", where the records give \"%s\"", line, found,
                           wanted);
}

void ra_bundle_compare(const RaBundleFile *computed, const char *published, bool may_be_reworded,
                       GPtrArray *mismatches)
{
    const char *name = computed->name;
    if (g_str_equal(published, computed->text->str))
        return;
    if (g_str_equal(name, RA_BUNDLE_VERDICT)) {
        guint before = mismatches->len;
        compare_verdicts(published, computed->text->str, mismatches);
        if (may_be_reworded || mismatches->len > before)
            return;
    }
    g_autofree char *difference =
        may_be_reworded && !g_str_has_suffix(name, ".csv") /* which has no prose */
            ? ra_figures_compare(published, computed->text->str,
                                 g_str_has_suffix(name, ".md") ? RA_AS_MARKDOWN : RA_AS_XML)
            : first_difference(published, computed->text->str);
    if (difference)
        g_ptr_array_add(mismatches, g_strdup_printf("%s: %s", name, difference));
}
