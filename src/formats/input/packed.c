#include "formats/input/packed.h"

#include <archive.h>
#include <archive_entry.h>
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_BYTES (1 << 16)

typedef struct {
    struct archive *archive;
    int descriptor;  /* or -1 */
    GBytes *content; /* or NULL */
    size_t stored_size;
    guint64 unpacked;
    bool is_empty;
} Unpacker;

static void close_unpacker(void *pointer)
{
    Unpacker *unpacker = pointer;
    archive_read_free(unpacker->archive);
    if (unpacker->descriptor >= 0)
        close(unpacker->descriptor);
    g_clear_pointer(&unpacker->content, g_bytes_unref);
    g_free(unpacker);
}
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Unpacker, close_unpacker)

static bool fail_to_unpack(const Unpacker *unpacker, GError **error)
{
    int code = archive_errno(unpacker->archive);
    if (code == EISDIR || code == EIO)
        return ra_fail(error, "cannot read: %s", g_strerror(code));
    const char *cause = archive_error_string(unpacker->archive);
    g_autofree char *valid = g_utf8_make_valid(cause ? cause : "it is damaged", -1);
    return ra_fail(error, "cannot be unpacked: %s. Was the file cut short?", valid);
}

static struct archive *new_archive(void)
{
    int (*const filters[])(struct archive *) = {
        archive_read_support_filter_gzip, archive_read_support_filter_zstd,
        archive_read_support_filter_xz,   archive_read_support_filter_bzip2,
        archive_read_support_filter_lz4,
    };
    struct archive *archive = archive_read_new();
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        /* A libarchive that lacks a method warns here, and would then start a program for it. */
        struct archive *trial = archive_read_new();
        if (filters[i](trial) == ARCHIVE_OK)
            filters[i](archive);
        archive_read_free(trial);
    }
    archive_read_support_format_tar(archive);
    archive_read_support_format_zip(archive);
    archive_read_support_format_raw(archive);
    archive_read_support_format_empty(archive);
    return archive;
}

static Unpacker *open_unpacker(RaInputFile file, GError **error)
{
    g_autoptr(Unpacker) unpacker = g_new(Unpacker, 1);
    *unpacker = (Unpacker){.archive = new_archive(), .descriptor = -1};
    int status = ARCHIVE_OK;
    if (file.content) {
        unpacker->content = g_bytes_ref(file.content);
        const void *bytes = g_bytes_get_data(file.content, &unpacker->stored_size);
        status =
            archive_read_open_memory(unpacker->archive, bytes ? bytes : "", unpacker->stored_size);
    } else {
        unpacker->descriptor = g_str_equal(file.path, "-") ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                                                           : open(file.path, O_RDONLY | O_CLOEXEC);
        struct stat stored;
        if (unpacker->descriptor < 0 || fstat(unpacker->descriptor, &stored) != 0) {
            ra_fail(error, "cannot open: %s", g_strerror(errno));
            return NULL;
        }
        unpacker->stored_size = S_ISREG(stored.st_mode) ? (size_t)stored.st_size : 0;
        status = archive_read_open_fd(unpacker->archive, unpacker->descriptor, BLOCK_BYTES);
    }
    return status == ARCHIVE_OK || fail_to_unpack(unpacker, error) ? g_steal_pointer(&unpacker)
                                                                   : NULL;
}

/* Sets *member to NULL at the end. */
static bool next_member(Unpacker *unpacker, struct archive_entry **member, GError **error)
{
    int status = archive_read_next_header(unpacker->archive, member);
    if (status == ARCHIVE_EOF)
        *member = NULL;
    return status == ARCHIVE_EOF || status == ARCHIVE_OK || status == ARCHIVE_WARN ||
           fail_to_unpack(unpacker, error);
}

/* Opens the file and reads its first header. */
static Unpacker *open_first(RaInputFile file, RaContainer *container, GError **error)
{
    g_autoptr(Unpacker) unpacker = open_unpacker(file, error);
    struct archive_entry *first = NULL;
    if (!unpacker || !next_member(unpacker, &first, error))
        return NULL;
    unpacker->is_empty = !first;
    int format = archive_format(unpacker->archive) & ARCHIVE_FORMAT_BASE_MASK;
    *container = format == ARCHIVE_FORMAT_ZIP                  ? RA_PACKED_ZIP
               : format == ARCHIVE_FORMAT_TAR && first       ? RA_PACKED_TAR
               : archive_filter_count(unpacker->archive) > 1 ? RA_PACKED_STREAM
                                                             : RA_NOT_PACKED;
    return g_steal_pointer(&unpacker);
}

bool ra_input_container(RaInputFile file, RaContainer *container, GError **error)
{
    g_autoptr(Unpacker) unpacker = open_first(file, container, error);
    return unpacker != NULL;
}

static gssize read_stream(void *data, char *buffer, size_t size, GError **error)
{
    Unpacker *unpacker = data;
    la_ssize_t count = unpacker->is_empty ? 0 : archive_read_data(unpacker->archive, buffer, size);
    if (count < 0) {
        fail_to_unpack(unpacker, error);
        return -1;
    }
    unpacker->unpacked += (guint64)count;
    if (unpacker->unpacked > RA_MAX_UNPACKED_BYTES && archive_filter_count(unpacker->archive) > 1) {
        ra_fail(error, "unpacks to more than the limit of %d GiB. Unpack it first",
                (int)(RA_MAX_UNPACKED_BYTES >> 30));
        return -1;
    }
    return count;
}

RaTextFile *ra_input_open_text(RaInputFile file, const char *encoding, GError **error)
{
    RaContainer container = RA_NOT_PACKED;
    g_autoptr(Unpacker) unpacker = open_first(file, &container, error);
    if (!unpacker)
        return NULL;
    if (container == RA_PACKED_TAR || container == RA_PACKED_ZIP) {
        ra_fail(error,
                "is an archive or a workbook, and not text. Give an archive by its name, and "
                "save a workbook as CSV");
        return NULL;
    }
    const RaByteSource bytes = {read_stream, close_unpacker, unpacker, unpacker->stored_size};
    unpacker = NULL;
    return ra_text_open_bytes(bytes, encoding, error);
}

size_t ra_length_without_compression(const char *name)
{
    static const char *const extensions[] = {".gz", ".zst", ".zstd", ".xz", ".bz2", ".lz4"};
    const char *dot = strrchr(name, '.');
    for (size_t i = 0; dot && dot > name && i < G_N_ELEMENTS(extensions); i++)
        if (g_ascii_strcasecmp(dot, extensions[i]) == 0)
            return (size_t)(dot - name);
    return strlen(name);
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
        return ra_fail(error, "unpacks to more than the limit of %d GiB. Unpack it first",
                       (int)(RA_MAX_ARCHIVE_BYTES >> 30));
    *bytes_left -= bytes;
    return true;
}

static GBytes *read_member(const Unpacker *unpacker, guint64 paid, guint64 *bytes_left,
                           GError **error)
{
    g_autoptr(GByteArray) bytes = g_byte_array_new();
    guint8 block[BLOCK_BYTES];
    for (la_ssize_t count; (count = archive_read_data(unpacker->archive, block, sizeof block));) {
        if (count < 0) {
            fail_to_unpack(unpacker, error);
            return NULL;
        }
        /* A header may understate the size. */
        guint64 size = bytes->len + (guint64)count;
        if (size > paid && !spend(bytes_left, size - paid, error))
            return NULL;
        paid = MAX(paid, size);
        g_byte_array_append(bytes, block, (guint)count);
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
    Unpacker *unpacker;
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

static bool add_member(Listing *listing, struct archive_entry *header, GError **error)
{
    g_autofree char *name = clean_name(archive_entry_pathname(header));
    bool is_wanted = listing->is_wanted(name);
    /* In a tar file, what is skipped must be unpacked all the same. */
    bool is_zip = (archive_format(listing->unpacker->archive) & ARCHIVE_FORMAT_BASE_MASK) ==
                  ARCHIVE_FORMAT_ZIP;
    guint64 size = is_wanted || !is_zip ? (guint64)MAX(archive_entry_size(header), 0) : 0;
    if (!spend(listing->bytes_left, size, error))
        return false;
    g_autoptr(GBytes) content = NULL;
    if (archive_entry_hardlink(header)) {
        g_autofree char *target = clean_name(archive_entry_hardlink(header));
        const RaArchiveMember *original = find_member(listing, target);
        content = original && original->content ? g_bytes_ref(original->content) : NULL;
        if (content && !spend(listing->bytes_left, g_bytes_get_size(content), error))
            return false;
    } else if (archive_entry_filetype(header) == AE_IFDIR) {
        return true;
    } else if (is_wanted && archive_entry_filetype(header) == AE_IFREG) {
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

static bool add_members(Listing *listing, guint max_members, GError **error)
{
    struct archive_entry *header = NULL;
    for (guint count = 0; next_member(listing->unpacker, &header, error); count++) {
        if (!header)
            return true;
        if (count == max_members)
            return ra_fail(error, "has more files than the limit of %u", max_members);
        if (!add_member(listing, header, error))
            return false;
    }
    return false;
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
    g_autoptr(Unpacker) unpacker = open_unpacker(file, error);
    bool ok =
        unpacker && add_members(&(Listing){unpacker, is_wanted, bytes_left, members, positions},
                                max_members, error);
    uselocale(before);
    if (utf8)
        freelocale(utf8);
    return ok ? g_steal_pointer(&members) : NULL;
}
