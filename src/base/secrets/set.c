#include "base/secrets/set.h"

#include "base/json/print.h"
#include "base/secrets/text.h"

#include <string.h>

enum {
    PREFIX_BYTES = sizeof(guint64), /* values are indexed by their first bytes */
    FILTER_BITS = 16,
    MIN_UNGUESSABLE_RUN = 16, /* random letters and digits: too many to find from a hash */
    MIN_RANDOM_RUN = 10,
    MAX_LABEL_LENGTH = 5, /* v2, 1024, RS256 */
    LONG_HASH_DIGITS = 8,
    SHORT_HASH_DIGITS = 4, /* tells values apart, but fits a great many other values too */
};

typedef struct {
    const char *placeholder;
    bool is_hidden_in_names;
} Entry;

struct RaSecretSet {
    GHashTable *entries;      /* each spelling of a value to its Entry */
    GHashTable *placeholders; /* each to the number of values that asked for it */
    GHashTable *lengths;      /* a prefix to the lengths of the values with it, longest first */
    guint8 filter[(1 << FILTER_BITS) / 8]; /* a bit for each prefix, to skip most positions fast */
    GStringChunk *strings;
    guint numbered_count;
    bool has_unindexed_value; /* one that is hidden only under a name */
    RaAddressNamer addresses; /* empty if addresses stay */
};

RaSecretSet *ra_secret_set_new(void)
{
    RaSecretSet *set = g_new0(RaSecretSet, 1);
    set->entries = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    set->placeholders = g_hash_table_new(g_str_hash, g_str_equal);
    set->lengths =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_slist_free);
    set->strings = g_string_chunk_new(1 << 10);
    return set;
}

void ra_secret_set_free(RaSecretSet *set)
{
    g_hash_table_unref(set->entries);
    g_hash_table_unref(set->placeholders);
    g_hash_table_unref(set->lengths);
    g_string_chunk_free(set->strings);
    g_free(set);
}

void ra_secret_set_hide_addresses(RaSecretSet *set, RaAddressNamer namer)
{
    set->addresses = namer;
}

bool ra_secret_set_is_empty(const RaSecretSet *set)
{
    return g_hash_table_size(set->entries) == 0 && !set->addresses.placeholder_for;
}

const char *ra_secret_set_lookup(const RaSecretSet *set, const char *value)
{
    const Entry *entry = g_hash_table_lookup(set->entries, value);
    return entry ? entry->placeholder : NULL;
}

static guint filter_bit(const char *at)
{
    guint64 prefix = 0;
    memcpy(&prefix, at, sizeof prefix);
    return (guint)(prefix * 0x9E3779B97F4A7C15U >> (64 - FILTER_BITS));
}

static int longest_first(const void *left, const void *right)
{
    return GPOINTER_TO_SIZE(left) < GPOINTER_TO_SIZE(right) ? 1 : -1;
}

/* Returns false if the value has an entry already. */
static bool add_entry(RaSecretSet *set, const char *value, Entry entry)
{
    return *value && !g_hash_table_contains(set->entries, value) &&
           g_hash_table_insert(set->entries, g_string_chunk_insert(set->strings, value),
                               g_memdup2(&entry, sizeof entry));
}

void ra_secret_set_add_in_place(RaSecretSet *set, const char *value, const char *placeholder)
{
    set->has_unindexed_value |= add_entry(
        set, value, (Entry){g_string_chunk_insert_const(set->strings, placeholder), true});
}

static void add_spelling(RaSecretSet *set, const char *value, Entry entry)
{
    size_t length = strlen(value);
    if (!add_entry(set, value, entry))
        return;
    if (length < PREFIX_BYTES) {
        set->has_unindexed_value = true;
        return;
    }
    guint bit = filter_bit(value);
    set->filter[bit / 8] |= 1U << bit % 8;
    char *prefix = g_strndup(value, PREFIX_BYTES);
    GSList *lengths = g_slist_copy(g_hash_table_lookup(set->lengths, prefix));
    if (!g_slist_find(lengths, GSIZE_TO_POINTER(length)))
        lengths = g_slist_insert_sorted(lengths, GSIZE_TO_POINTER(length), longest_first);
    g_hash_table_insert(set->lengths, prefix, lengths);
}

static bool is_word_or_small_number(const char *value)
{
    const size_t max_digits = 5;
    size_t length = strlen(value);
    return (length < MIN_UNGUESSABLE_RUN && strspn(value, G_CSET_a_2_z G_CSET_A_2_Z) == length) ||
           (length <= max_digits && strspn(value, G_CSET_DIGITS) == length);
}

static void add(RaSecretSet *set, const char *value, const char *placeholder,
                bool is_hidden_in_names)
{
    Entry entry = {g_string_chunk_insert_const(set->strings, placeholder), is_hidden_in_names};
    add_spelling(set, value, entry);
    g_autofree char *in_url = g_uri_escape_string(value, NULL, FALSE);
    if (strlen(value) < PREFIX_BYTES || g_str_equal(in_url, value))
        return;
    add_spelling(set, in_url, entry);
    g_autoptr(cJSON) string = cJSON_CreateString(value);
    char *quoted[] = {g_shell_quote(value), ra_json_canonical(string)};
    for (size_t i = 0; i < G_N_ELEMENTS(quoted); i++) {
        quoted[i][strlen(quoted[i]) - 1] = '\0';
        add_spelling(set, quoted[i] + 1, entry);
        g_free(quoted[i]);
    }
}

void ra_secret_set_add_as(RaSecretSet *set, const RaSecret *secret, const char *placeholder)
{
    add(set, secret->value, placeholder,
        secret->is_credential ? !is_word_or_small_number(secret->value)
                              : ra_has_random_run(secret->value, MIN_RANDOM_RUN));
}

/* ${name}, ${name:HASH}, or one of them with a count if it is taken. The caller frees it. */
static char *new_placeholder(RaSecretSet *set, const char *name, const char *value, int hash_digits)
{
    g_autofree char *salted = g_strconcat("reproaudit secret ", value, NULL);
    g_autofree char *hash = g_compute_checksum_for_string(G_CHECKSUM_SHA256, salted, -1);
    g_autofree char *label =
        g_strdup_printf("%s%s%.*s", name, hash_digits > 0 ? ":" : "", hash_digits, hash);
    guint count = GPOINTER_TO_UINT(g_hash_table_lookup(set->placeholders, label)) + 1;
    g_hash_table_insert(set->placeholders, g_string_chunk_insert_const(set->strings, label),
                        GUINT_TO_POINTER(count));
    return count > 1 ? g_strdup_printf("${%s:%u}", label, count) : g_strdup_printf("${%s}", label);
}

void ra_secret_set_add_named(RaSecretSet *set, const RaSecret *secret)
{
    if (ra_secret_set_lookup(set, secret->value))
        return;
    g_autofree char *placeholder = new_placeholder(set, secret->name, secret->value,
                                                   secret->is_credential ? 0 : SHORT_HASH_DIGITS);
    ra_secret_set_add_as(set, secret, placeholder);
}

static void collect(const RaSecret *secret, void *data)
{
    RaSecretSet *set = data;
    const char *value = secret->value;
    bool is_word = !strpbrk(value, G_CSET_DIGITS) &&
                   !ra_has_alphanumeric_run(value, strlen(value), MIN_UNGUESSABLE_RUN);
    /* as in secret_type=file or password_length=16 */
    bool is_ordinary = !secret->is_credential && (is_word || strlen(value) <= MAX_LABEL_LENGTH);
    if (is_ordinary || ra_secret_set_lookup(set, value))
        return;
    bool is_unguessable = ra_has_random_run(value, MIN_UNGUESSABLE_RUN);
    g_autofree char *placeholder = NULL;
    if (is_unguessable || !secret->is_credential) {
        placeholder = new_placeholder(set, "secret", value,
                                      is_unguessable ? LONG_HASH_DIGITS : SHORT_HASH_DIGITS);
    } else {
        g_autofree char *label = g_strdup_printf("secret:0%u", ++set->numbered_count);
        placeholder = new_placeholder(set, label, value, 0);
    }
    /* A row's config_key=3fa2c19b... is a hash that names the row. */
    add(set, value, placeholder, secret->is_credential && !is_word_or_small_number(value));
}

RaSecretVisitor ra_secret_set_collector(RaSecretSet *set)
{
    return (RaSecretVisitor){collect, set};
}

static const char *placeholder_of(const RaSecretSet *set, RaHiding hiding, const char *start,
                                  size_t length)
{
    g_autofree char *value = g_strndup(start, length);
    const Entry *entry = strlen(value) == length ? g_hash_table_lookup(set->entries, value) : NULL;
    return entry && (hiding == RA_HIDE_IN_TEXT || entry->is_hidden_in_names) ? entry->placeholder
                                                                             : NULL;
}

/* A text that is copied only once something in it is replaced. */
typedef struct {
    const char *copied; /* up to here */
    GString *out;
} Rewrite;

static void replace(Rewrite *rewrite, const char *start, size_t length, const char *placeholder)
{
    rewrite->out = rewrite->out ? rewrite->out : g_string_new(NULL);
    g_string_append_len(rewrite->out, rewrite->copied, start - rewrite->copied);
    g_string_append(rewrite->out, placeholder);
    rewrite->copied = start + length;
}

static GString *finish(Rewrite rewrite, const char *end)
{
    return rewrite.out ? g_string_append_len(rewrite.out, rewrite.copied, end - rewrite.copied)
                       : NULL;
}

/* Where several values start at one position, the longest is hidden. */
static GString *hide_anywhere(const RaSecretSet *set, RaHiding hiding, const char *at,
                              const char *end)
{
    Rewrite rewrite = {at, NULL};
    for (; end - at >= PREFIX_BYTES; at = MAX(at + 1, rewrite.copied)) {
        guint bit = filter_bit(at);
        if (!(set->filter[bit / 8] >> bit % 8 & 1))
            continue;
        char prefix[PREFIX_BYTES + 1] = {0};
        memcpy(prefix, at, PREFIX_BYTES);
        for (GSList *item = g_hash_table_lookup(set->lengths, prefix); item; item = item->next) {
            size_t length = GPOINTER_TO_SIZE(item->data);
            const char *placeholder =
                length <= (size_t)(end - at) ? placeholder_of(set, hiding, at, length) : NULL;
            if (placeholder) {
                replace(&rewrite, at, length, placeholder);
                break;
            }
        }
    }
    return finish(rewrite, end);
}

static GString *hide_under_names(const RaSecretSet *set, RaHiding hiding, const char *text,
                                 const char *end)
{
    Rewrite rewrite = {text, NULL};
    RaSecretSpan span = {0};
    for (const char *at = text; ra_next_secret(text, &at, &span);) {
        const char *placeholder = placeholder_of(set, hiding, span.value, span.value_length);
        if (placeholder)
            replace(&rewrite, span.value, span.value_length, placeholder);
    }
    return finish(rewrite, end);
}

/* text[length] is NUL. */
static GString *hide(const RaSecretSet *set, RaHiding hiding, const char *text, size_t length)
{
    GString *first = hide_anywhere(set, hiding, text, text + length);
    if (!set->has_unindexed_value)
        return first;
    GString *second = first ? hide_under_names(set, hiding, first->str, first->str + first->len)
                            : hide_under_names(set, hiding, text, text + length);
    if (first && second)
        g_string_free(first, TRUE);
    return second ? second : first;
}

/* Where a text stands. Both may be NULL. */
typedef struct {
    const char *name; /* the nearest name, which may mark a secret */
    const char *path; /* all names, joined by dots. Any of them may mark a version */
} Place;

static char *hide_at(const RaSecretSet *set, RaHiding hiding, Place place, const char *text)
{
    const char *name = place.name;
    if (ra_secret_set_is_empty(set))
        return NULL;
    size_t length = strlen(text);
    const char *whole = name ? placeholder_of(set, hiding, text, length) : NULL;
    g_autofree char *marker = whole ? ra_secret_name_of_field(name, text) : NULL;
    if (marker)
        return g_strdup(whole);
    GString *hidden = hide(set, hiding, text, length);
    GString *without_addresses =
        set->addresses.placeholder_for
            ? ra_replace_private_addresses(set->addresses, place.path, hidden ? hidden->str : text,
                                           hidden ? hidden->len : length)
            : NULL;
    if (hidden && without_addresses)
        g_string_free(hidden, TRUE);
    hidden = without_addresses ? without_addresses : hidden;
    return hidden ? g_string_free(hidden, FALSE) : NULL;
}

char *ra_secret_set_hide(const RaSecretSet *set, RaHiding hiding, const char *name,
                         const char *text)
{
    return hide_at(set, hiding, (Place){name, name}, text);
}

GString *ra_secret_set_hide_bytes(const RaSecretSet *set, const char *bytes, size_t length)
{
    return hide(set, RA_HIDE_IN_TEXT, bytes, length);
}

static bool hide_in_place(const RaSecretSet *set, RaHiding hiding, Place place, char **text)
{
    char *hidden = *text ? hide_at(set, hiding, place, *text) : NULL;
    if (hidden) {
        g_free(*text);
        *text = hidden;
    }
    return hidden;
}

static bool hide_in_node(const RaSecretSet *set, Place place, cJSON *node)
{
    bool changed = hide_in_place(set, RA_HIDE_IN_TEXT, place, &node->valuestring);
    for (cJSON *child = node->child; child; child = child->next) {
        const char *own = ra_secret_name_in_json(node, child);
        g_autofree char *path = g_strjoin(".", place.path ? place.path : "", own, NULL);
        changed |= hide_in_node(set, (Place){own ? own : place.name, path}, child);
        changed |= hide_in_place(set, RA_HIDE_IN_NAME, (Place){0}, &child->string);
    }
    return changed;
}

bool ra_secret_set_hide_in_json(const RaSecretSet *set, const char *name, cJSON *node)
{
    return hide_in_node(set, (Place){name, name}, node);
}

void ra_hide_secrets_in_message(char **message)
{
    g_autoptr(RaSecretSet) set = ra_secret_set_new();
    ra_find_secrets_in_log(*message, ra_secret_set_collector(set));
    hide_in_place(set, RA_HIDE_IN_TEXT, (Place){0}, message);
}
