#include "launch/addresses.h"

#include "base/os/folder.h"

#include <glib/gstdio.h>
#include <string.h>
#include <sys/random.h>
#include <unistd.h>

#define PLACEHOLDER_START "${address:"

/* A placeholder has KEY_DIGITS that depend only on the key, and then ADDRESS_DIGITS. */
enum { KEY_DIGITS = 4, ADDRESS_DIGITS = 12, MIN_KEY_LENGTH = 32 };

struct RaAddresses {
    char *key;              /* NULL until it is needed */
    char *prefix;           /* what all placeholders under this key start with */
    char *placeholder;      /* the last one that was asked for */
    GHashTable *kept;       /* the set of addresses in the policy */
    GPtrArray *kept_starts; /* "10.0.0." for a rule with 10.0.0.* */
};

static const char *keep_address(const char *address, void *kept)
{
    g_hash_table_add(kept, g_strdup(address));
    return NULL;
}

static void keep_addresses_of_policy(RaAddresses *addresses, const char *text)
{
    ra_replace_private_addresses((RaAddressNamer){keep_address, addresses->kept}, NULL, text,
                                 strlen(text));
    g_autoptr(GRegex) regex =
        g_regex_new("\\b[\\da-f]++[.:][\\da-f.:]*+(?=[*?])", G_REGEX_CASELESS, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match(regex, text, 0, &match); g_match_info_matches(match);
         g_match_info_next(match, NULL))
        g_ptr_array_add(addresses->kept_starts, g_match_info_fetch(match, 0));
}

static const char *given_key(void)
{
    const char *key = g_getenv(RA_ADDRESS_KEY_VARIABLE);
    return key && *key ? key : NULL;
}

RaAddresses *ra_addresses_new(const char *policy_text, GError **error)
{
    if (given_key() && strlen(given_key()) < MIN_KEY_LENGTH) {
        ra_fail(error,
                RA_ADDRESS_KEY_VARIABLE " is short enough to guess. Set it to %d or more random "
                                        "characters, or unset it",
                MIN_KEY_LENGTH);
        return NULL;
    }
    RaAddresses *addresses = g_new0(RaAddresses, 1);
    addresses->kept = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    addresses->kept_starts = g_ptr_array_new_with_free_func(g_free);
    keep_addresses_of_policy(addresses, policy_text);
    return addresses;
}

void ra_addresses_free(RaAddresses *addresses)
{
    g_free(addresses->key);
    g_free(addresses->prefix);
    g_free(addresses->placeholder);
    g_hash_table_unref(addresses->kept);
    g_ptr_array_unref(addresses->kept_starts);
    g_free(addresses);
}

static char *key_path(void)
{
    return g_build_filename(g_get_user_data_dir(), "reproaudit", "address-key", NULL);
}

static char *read_key(const char *path)
{
    g_autofree char *key = NULL;
    bool is_usable =
        g_file_get_contents(path, &key, NULL, NULL) && strlen(g_strstrip(key)) >= MIN_KEY_LENGTH;
    return is_usable ? g_steal_pointer(&key) : NULL;
}

/* GLib's random numbers would not do, since a study publishes some of them. */
static char *random_key(void)
{
    guchar bytes[MIN_KEY_LENGTH];
    if (getentropy(bytes, sizeof bytes) != 0)
        g_error("the system gives no random numbers");
    return g_compute_checksum_for_data(G_CHECKSUM_SHA256, bytes, sizeof bytes);
}

/* link() never replaces a file, so two studies that start together agree on one key. If the key
 * cannot be saved, it serves this process only. */
static char *make_key(const char *path)
{
    g_autofree char *key = random_key();
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *draft = g_strdup_printf("%s.%08x", path, g_random_int());
    if (ra_folder_make(folder, NULL) &&
        g_file_set_contents_full(draft, key, -1, G_FILE_SET_CONTENTS_DURABLE, 0600, NULL) &&
        link(draft, path) != 0 && !ra_path_exists(path))
        (void)g_rename(draft, path); /* some file systems have no links */
    g_unlink(draft);
    char *saved = read_key(path);
    return saved ? saved : g_steal_pointer(&key);
}

static char *keyed_hash(const char *key, const char *text)
{
    return g_compute_hmac_for_string(G_CHECKSUM_SHA256, (const guchar *)key, strlen(key), text, -1);
}

const char *ra_addresses_key(RaAddresses *addresses)
{
    if (addresses->key)
        return addresses->key;
    g_autofree char *path = key_path();
    char *key = given_key() ? g_strdup(given_key()) : read_key(path);
    addresses->key = key ? key : make_key(path);
    g_autofree char *hash = keyed_hash(addresses->key, "");
    addresses->prefix = g_strdup_printf(PLACEHOLDER_START "%.*s", KEY_DIGITS, hash);
    return addresses->key;
}

static const char *placeholder_for(const char *address, void *data)
{
    RaAddresses *addresses = data;
    if (g_hash_table_contains(addresses->kept, address))
        return NULL;
    for (guint i = 0; i < addresses->kept_starts->len; i++)
        if (g_str_has_prefix(address, addresses->kept_starts->pdata[i]))
            return NULL;
    g_autofree char *hash = keyed_hash(ra_addresses_key(addresses), address);
    g_free(addresses->placeholder);
    addresses->placeholder = g_strdup_printf("%s%.*s}", addresses->prefix, ADDRESS_DIGITS, hash);
    return addresses->placeholder;
}

RaAddressNamer ra_addresses_namer(RaAddresses *addresses)
{
    return (RaAddressNamer){placeholder_for, addresses};
}

const char *ra_addresses_key_mark(RaAddresses *addresses)
{
    return addresses->key ? placeholder_for("", addresses) : NULL;
}

bool ra_addresses_check_journal(RaAddresses *addresses, const char *journal_path, GError **error)
{
    g_autofree char *text = NULL;
    if (!g_file_get_contents(journal_path, &text, NULL, NULL) || !strstr(text, PLACEHOLDER_START))
        return true;
    ra_addresses_key(addresses);
    g_autofree char *path = key_path();
    return strstr(text, addresses->prefix) ||
           ra_fail(error,
                   "%s: this study hid its private addresses with another key. Set %s to the key "
                   "that it began with (by default in that user's %s), or use a new output folder",
                   journal_path, RA_ADDRESS_KEY_VARIABLE, path);
}
