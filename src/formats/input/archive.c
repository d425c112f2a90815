#include "formats/input/archive.h"

#include <locale.h>
#include <string.h>

static RaUnpacker *open_unpacker(RaInputFile file, GError **error)
{
    RaStoredFile *stored = ra_stored_open(file, error);
    return stored ? ra_unpacker_open(stored, error) : NULL;
}

bool ra_input_container(RaInputFile file, RaContainer *container, GError **error)
{
    g_autoptr(RaUnpacker) unpacker = open_unpacker(file, error);
    *container = unpacker ? unpacker->container : RA_NOT_PACKED;
    return unpacker != NULL;
}

/* Windows tools write backslashes between the folders. */
static char *clean_name(const char *stored)
{
    g_autofree char *valid = g_utf8_make_valid(stored ? stored : "", -1);
    g_auto(GStrv) parts = g_strsplit_set(valid, "/\\", -1);
    GString *name = g_string_new(NULL);
    for (char **part = parts; *part; part++)
        if (**part && !g_str_equal(*part, ".") && !g_str_equal(*part, ".."))
            g_string_append(g_string_append(name, name->len > 0 ? "/" : ""), *part);
    return g_string_free(name->len > 0 ? name : g_string_append(name, "unnamed"), FALSE);
}

static bool spend(guint64 *bytes_left, guint64 bytes, GError **error)
{
    if (bytes > *bytes_left)
        return ra_unpacker_fail_at_limit(RA_MAX_ARCHIVE_BYTES, error);
    *bytes_left -= bytes;
    return true;
}

static GBytes *read_member(RaUnpacker *unpacker, guint64 paid, guint64 *bytes_left, GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    char block[1 << 16];
    for (gssize count; (count = ra_unpacker_read(unpacker, block, sizeof block, error));) {
        if (count < 0)
            return NULL;
        /* A header may understate the size. */
        guint64 size = bytes->len + (guint64)count;
        if (size > paid && !spend(bytes_left, size - paid, error))
            return NULL;
        paid = MAX(paid, size);
        g_byte_array_append(bytes, (const guint8 *)block, (guint)count);
    }
    return g_byte_array_free_to_bytes(g_steal_pointer(&bytes));
}

static void clear_member(void *pointer)
{
    RaArchiveMember *member = pointer;
    g_free(member->name);
    g_clear_pointer(&member->content, g_bytes_unref);
}

typedef struct {
    RaUnpacker *unpacker;
    RaMemberFilter *is_wanted;
    guint64 *bytes_left;
    GArray *members;
    GHashTable *positions; /* a member's name to its index plus one */
} Listing;

static RaArchiveMember *find_member(const Listing *listing, const char *name)
{
    guint position = GPOINTER_TO_UINT(g_hash_table_lookup(listing->positions, name));
    return position ? &g_array_index(listing->members, RaArchiveMember, position - 1) : NULL;
}

static bool add_member(Listing *listing, GError **error)
{
    const RaArchiveCalls *call = listing->unpacker->call;
    struct archive_entry *header = listing->unpacker->member;
    g_autofree char *name = clean_name(call->entry_pathname(header));
    bool is_wanted = listing->is_wanted(name);
    /* In a tar file, what is skipped must be unpacked all the same. */
    bool is_zip = listing->unpacker->container == RA_PACKED_ZIP;
    guint64 size = is_wanted || !is_zip ? (guint64)MAX(call->entry_size(header), 0) : 0;
    if (!spend(listing->bytes_left, size, error))
        return false;
    g_autoptr(GBytes) content = NULL;
    if (call->entry_hardlink(header)) {
        g_autofree char *target = clean_name(call->entry_hardlink(header));
        const RaArchiveMember *original = find_member(listing, target);
        content = original && original->content ? g_bytes_ref(original->content) : NULL;
        if (content && !spend(listing->bytes_left, g_bytes_get_size(content), error))
            return false;
    } else if (call->entry_filetype(header) == AE_IFDIR) {
        return true;
    } else if (is_wanted && call->entry_filetype(header) == AE_IFREG) {
        content = read_member(listing->unpacker, size, listing->bytes_left, error);
        if (!content)
            return ra_fail_at(error, "%s", name);
    }
    RaArchiveMember *member = find_member(listing, name);
    if (!member) {
        g_array_append_vals(listing->members, &(RaArchiveMember){g_steal_pointer(&name), NULL}, 1);
        member = &g_array_index(listing->members, RaArchiveMember, listing->members->len - 1);
        g_hash_table_insert(listing->positions, member->name,
                            GUINT_TO_POINTER(listing->members->len));
    }
    g_clear_pointer(&member->content, g_bytes_unref);
    member->content = g_steal_pointer(&content);
    return true;
}

/* libarchive accepts a tar file that was cut between two members. A whole one ends with zeros. */
static bool check_end_of_tar(const RaUnpacker *unpacker, GError **error)
{
    static const char zeros[512];
    char last[sizeof zeros];
    return unpacker->container != RA_PACKED_TAR ||
           unpacker->call->filter_count(unpacker->archive) > 1 ||
           (ra_stored_seek(unpacker->stored, -(gint64)sizeof last, SEEK_END) >= 0 &&
            ra_stored_read(unpacker->stored, last, sizeof last, NULL) == sizeof last &&
            memcmp(last, zeros, sizeof last) == 0) ||
           ra_fail(error, "cannot be unpacked: it has no end mark. Was the file cut short?");
}

static bool add_members(Listing *listing, guint max_members, GError **error)
{
    for (guint count = 0; listing->unpacker->member; count++) {
        if (count == max_members)
            return ra_fail(error, "has more files than the limit of %u", max_members);
        if (!add_member(listing, error) || !ra_unpacker_next(listing->unpacker, error))
            return false;
    }
    return check_end_of_tar(listing->unpacker, error);
}

GArray *ra_archive_read(RaInputFile file, RaMemberFilter *is_wanted, guint max_members,
                        guint64 *bytes_left, GError **error)
{
    g_autoptr(GArray) members = g_array_new(FALSE, FALSE, sizeof(RaArchiveMember));
    g_array_set_clear_func(members, clear_member);
    g_autoptr(GHashTable) positions = g_hash_table_new(g_str_hash, g_str_equal);

    /* libarchive gives names in the thread's locale, and drops those that it cannot hold. */
    locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", (locale_t)0);
    locale_t before = uselocale(utf8);
    g_autoptr(RaUnpacker) unpacker = open_unpacker(file, error);
    bool ok =
        unpacker && add_members(&(Listing){unpacker, is_wanted, bytes_left, members, positions},
                                max_members, error);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return ok ? g_steal_pointer(&members) : NULL;
}
