#include "formats/bounds.h"

#include "base/words.h"
#include "record/editing/remove.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

#include <math.h>
#include <string.h>

/* A wider object is searched only by name, so that the time stays linear. */
#define MAX_GUESSED_AMONG 200

typedef enum { PLAIN, LOWER_END, UPPER_END, HALF_WIDTH, ERROR_SIZE } Meaning;

/* One number among those of an object or a row. */
typedef struct {
    void *owner;
    const char *key;
    double value;
    Meaning meaning;
    char *subject;    /* the key in snake case, without the words that give its meaning */
    bool is_quantile; /* as q025 is */
} Number;

static void clear_number(void *number)
{
    g_free(((Number *)number)->subject);
}

static GArray *new_numbers(void)
{
    GArray *numbers = g_array_new(FALSE, FALSE, sizeof(Number));
    g_array_set_clear_func(numbers, clear_number);
    return numbers;
}

static void add_number(GArray *numbers, void *owner, const char *key, double value)
{
    Number number = {.owner = owner, .key = key, .value = value};
    g_auto(GStrv) words = ra_split_words(key);
    GString *subject = g_string_new(NULL);
    bool says_interval = false;
    for (char **word = words; *word; word++) {
        bool is_lower = ra_name_in(*word, RA_NAMES_LOWER_END);
        if (is_lower || ra_name_in(*word, RA_NAMES_UPPER_END)) {
            number.meaning = is_lower ? LOWER_END : UPPER_END;
            number.is_quantile = g_ascii_isdigit((*word)[1]);
        } else if (ra_name_in(*word, RA_NAMES_INTERVAL_95)) {
            says_interval = true;
        } else if (word > words && !word[1] && ra_name_in(*word, RA_NAMES_ERROR_SIZE)) {
            number.meaning = ERROR_SIZE;
        } else {
            g_string_append_printf(subject, subject->len > 0 ? "_%s" : "%s", *word);
        }
    }
    if (says_interval && number.meaning == PLAIN && strstr(key, "95") &&
        ra_name_in(key, RA_NAMES_INTERVAL))
        number.meaning = HALF_WIDTH;
    number.subject = g_string_free(subject, FALSE);
    g_array_append_val(numbers, number);
}

typedef struct {
    GArray *numbers;
    GHashTable *by_subject[ERROR_SIZE + 1]; /* for each meaning, a subject to its Number */
} Group;

static void clear_group(Group *group)
{
    for (size_t i = 0; i < G_N_ELEMENTS(group->by_subject); i++)
        g_hash_table_unref(group->by_subject[i]);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Group, clear_group)

static Group new_group(GArray *numbers)
{
    Group group = {.numbers = numbers};
    for (size_t i = 0; i < G_N_ELEMENTS(group.by_subject); i++)
        group.by_subject[i] = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < numbers->len; i++) {
        Number *number = &g_array_index(numbers, Number, i);
        g_hash_table_insert(group.by_subject[number->meaning], number->subject, number);
    }
    return group;
}

/* The number that `subject` names: acc or acc_mean for acc, and perplexity for ppl. */
static const Number *find_named(const Group *group, const char *subject)
{
    const Number *found = g_hash_table_lookup(group->by_subject[PLAIN], subject);
    for (const char *const *word = ra_name_list_words(RA_NAMES_MAIN_VALUE); *word && !found;
         word++) {
        g_autofree char *after = g_strconcat(subject, *subject ? "_" : "", *word, NULL);
        g_autofree char *before = g_strconcat(*word, "_", subject, NULL);
        found = g_hash_table_lookup(group->by_subject[PLAIN], after);
        found = found ? found : g_hash_table_lookup(group->by_subject[PLAIN], before);
    }
    if (found || ra_infer_kind(subject) != RA_KIND_PERPLEXITY ||
        group->numbers->len > MAX_GUESSED_AMONG)
        return found;
    for (guint i = 0; i < group->numbers->len; i++) {
        const Number *number = &g_array_index(group->numbers, Number, i);
        if (number->meaning == PLAIN && !strchr(number->subject, '_') && !strchr(subject, '_') &&
            ra_infer_kind(number->key) == RA_KIND_PERPLEXITY)
            return number;
    }
    return NULL;
}

static bool lies_in(const Number *number, const double *ends)
{
    return number && ends[0] <= number->value && number->value <= ends[1];
}

/* The number that the ends bound: the one that they name, else the main value, else the only one
 * between them. */
static const Number *find_bounded(const Group *group, const char *subject, const double *ends)
{
    const Number *found = find_named(group, subject);
    found = found ? found : find_named(group, "");
    if (lies_in(found, ends))
        return found;
    if (*subject || group->numbers->len > MAX_GUESSED_AMONG)
        return NULL;
    found = NULL;
    for (guint i = 0; i < group->numbers->len; i++) {
        const Number *number = &g_array_index(group->numbers, Number, i);
        if (number->meaning != PLAIN || !lies_in(number, ends))
            continue;
        if (found)
            return NULL;
        found = number;
    }
    return found;
}

/* What one or two numbers say about `target`. */
typedef struct {
    const Number *target; /* NULL if they say nothing */
    const Number *upper;  /* the second number, or NULL */
    double ends[2];
    double error;
} Statement;

static Statement read_statement(const Group *group, const Number *number)
{
    Statement said = {.ends = {NAN, NAN}, .error = NAN};
    if (number->meaning == LOWER_END) {
        said.upper = g_hash_table_lookup(group->by_subject[UPPER_END], number->subject);
        said.ends[0] = number->value;
        said.ends[1] = said.upper ? said.upper->value : NAN;
        said.target = find_bounded(group, number->subject, said.ends);
        /* The quantiles of a time describe its requests, and not how exact their mean is. */
        if (said.target && number->is_quantile && ra_infer_kind(number->subject) == RA_KIND_LATENCY)
            said.target = NULL;
    } else if (number->meaning == HALF_WIDTH || number->meaning == ERROR_SIZE) {
        said.target = find_named(group, number->subject);
        /* An error that is not much smaller than the value is a result, such as an error rate. */
        if (!said.target || !(number->value >= 0 && number->value <= fabs(said.target->value) / 4))
            return (Statement){0};
        if (number->meaning == ERROR_SIZE)
            said.error = number->value;
        for (int i = 0; number->meaning == HALF_WIDTH && i < 2; i++)
            said.ends[i] = said.target->value + (i ? number->value : -number->value);
    }
    return said;
}

static bool may_have_bounds(GArray *members)
{
    for (guint i = 0; i < members->len; i++)
        if (ra_member_at(members, i)->role == RA_MEMBER_SUMMARY_FIELD)
            return true;
    return false;
}

void ra_bounds_attach(GArray *members)
{
    if (!may_have_bounds(members))
        return;
    g_autoptr(GArray) numbers = new_numbers();
    for (guint i = 0; i < members->len; i++) {
        RaMember *member = ra_member_at(members, i);
        bool is_pair = member->role == RA_MEMBER_SUMMARY_FIELD && cJSON_IsArray(member->node) &&
                       cJSON_GetArraySize(member->node) == 2;
        for (const cJSON *node = is_pair ? member->node->child : member->node; node;
             node = is_pair ? node->next : NULL) {
            double value = NAN;
            if (!ra_json_number(node, &value) || !isfinite(value) ||
                (member->role != RA_MEMBER_RESULT && member->role != RA_MEMBER_SUMMARY_FIELD))
                continue;
            add_number(numbers, member, member->key, value);
            if (is_pair)
                g_array_index(numbers, Number, numbers->len - 1).meaning =
                    node->next ? LOWER_END : UPPER_END;
        }
    }
    g_auto(Group) group = new_group(numbers);
    for (guint i = 0; i < numbers->len; i++) {
        const Number *number = &g_array_index(numbers, Number, i);
        if (((RaMember *)number->owner)->role != RA_MEMBER_SUMMARY_FIELD)
            continue;
        Statement said = read_statement(&group, number);
        if (said.target && isfinite(said.ends[0]))
            memcpy(((RaMember *)said.target->owner)->interval, said.ends, sizeof said.ends);
    }
}

static void absorb_in_group(GArray *numbers, GHashTable *absorbed)
{
    g_auto(Group) group = new_group(numbers);
    for (guint i = 0; i < numbers->len; i++) {
        const Number *number = &g_array_index(numbers, Number, i);
        Statement said = read_statement(&group, number);
        if (!said.target)
            continue;
        RaQuantity *target = said.target->owner;
        if (isfinite(said.error))
            target->stderr_ = said.error;
        else
            memcpy(target->interval, said.ends, sizeof said.ends);
        g_hash_table_add(absorbed, number->owner);
        if (said.upper)
            g_hash_table_add(absorbed, said.upper->owner);
    }
}

void ra_bounds_absorb(RaRun *run)
{
    g_autoptr(GHashTable) groups =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    for (guint i = 0; i < run->quantities->len; i++) {
        RaQuantity *quantity = run->quantities->pdata[i];
        const RaKey *key = &quantity->key;
        if (quantity->items)
            continue;
        g_autoptr(GString) place = g_string_new(key->arm);
        g_string_append_printf(place, "\n%u", key->row ? key->row->index + 1 : 0);
        for (const char *const *name = key->path; name[1]; name++)
            g_string_append_printf(place, "\n%s", *name);
        if (!g_hash_table_contains(groups, place->str))
            g_hash_table_insert(groups, g_strdup(place->str), new_numbers());
        add_number(g_hash_table_lookup(groups, place->str), quantity, ra_key_metric(key),
                   quantity->value);
    }
    g_autoptr(GHashTable) absorbed = g_hash_table_new(NULL, NULL);
    GHashTableIter each;
    g_hash_table_iter_init(&each, groups);
    for (void *numbers; g_hash_table_iter_next(&each, NULL, &numbers);)
        absorb_in_group(numbers, absorbed);
    if (g_hash_table_size(absorbed) > 0)
        ra_run_remove_quantities(run, absorbed);
}
