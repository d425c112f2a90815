#include "readers/folder/archives.h"

#include "readers/evals/inspect_archive.h"
#include "readers/folder/unread.h"

#include <string.h>

/* Such as an Inspect log in a tar file in the zip file that a CI service made of it. */
#define MAX_NESTING 3

static bool is_hidden(const char *name)
{
    /* macOS adds a folder of file attributes to the zip files that it makes. */
    return *name == '.' || strstr(name, "/.") || g_str_has_prefix(name, "__MACOSX/");
}

static bool is_worth_unpacking(const char *name)
{
    RaFileUse use = ra_unread_use_by_name(name);
    return !is_hidden(name) && (use == RA_FILE_RESULTS || use == RA_FILE_PACKED);
}

/* The length of the folder, with its slash, that holds all members; or 0. It is left out of their
 * names, since r1.tar.gz usually holds r1/ and r2.tar.gz holds r2/. */
static size_t top_folder_length(const GArray *members)
{
    const char *top = NULL;
    size_t length = 0;
    for (guint i = 0; i < members->len; i++) {
        const char *name = g_array_index(members, RaArchiveMember, i).name;
        if (is_hidden(name))
            continue;
        if (!top) {
            top = name;
            length = strcspn(name, "/") + 1;
        }
        if (!strchr(name, '/') || strncmp(name, top, length) != 0)
            return 0;
    }
    return length;
}

static void add_members(GArray *entries, const RaFileEntry *archive, const GArray *members)
{
    size_t top_length = archive->is_named ? top_folder_length(members) : 0;
    for (guint i = 0; i < members->len; i++) {
        const RaArchiveMember *member = &g_array_index(members, RaArchiveMember, i);
        if (is_hidden(member->name))
            continue;
        RaFileEntry entry = {
            .path = g_build_filename(archive->path, member->name, NULL),
            .name = g_build_filename(archive->is_named ? "" : archive->name,
                                     member->name + top_length, NULL),
            .content = member->content ? g_bytes_ref(member->content) : g_bytes_new_static("", 0),
            .nesting = archive->nesting + 1,
        };
        if (!member->content && is_worth_unpacking(member->name)) {
            entry.use = RA_FILE_INVALID;
            entry.fault = g_strdup("is a link in an archive, which is not followed");
        } else if (!member->content) {
            entry.use = ra_unread_use_by_name(member->name);
        }
        g_array_append_val(entries, entry);
    }
}

/* Sets *members if the entry is an archive of files, and otherwise changes the entry itself. */
static bool unpack(RaFileEntry *entry, guint64 *bytes_left, GArray **members, GError **error)
{
    RaInputFile file = ra_entry_file(entry);
    RaContainer container = RA_NOT_PACKED;
    if (!ra_input_container(file, &container, error))
        return false;
    if (container == RA_PACKED_STREAM) {
        entry->stored_name = entry->name;
        entry->name = g_strndup(entry->name, ra_length_without_compression(entry->name));
    }
    if (container == RA_NOT_PACKED || container == RA_PACKED_STREAM)
        return true;
    if (entry->nesting == MAX_NESTING)
        return ra_fail(error, "is an archive inside %d others. Unpack it first", MAX_NESTING);
    GBytes *log = NULL;
    if (container == RA_PACKED_ZIP && !ra_inspect_archive_read(file, bytes_left, &log, error))
        return false;
    if (log) {
        g_clear_pointer(&entry->content, g_bytes_unref);
        entry->content = log;
        entry->stored_name = g_strdup(entry->name);
        return true;
    }
    *members = ra_archive_read(file, is_worth_unpacking, RA_MAX_FILES, bytes_left, error);
    return *members != NULL;
}

static bool may_be_packed(const RaFileEntry *entry)
{
    return entry->use == RA_FILE_RESULTS &&
           (entry->content ||
            (!g_str_equal(entry->path, "-") && g_file_test(entry->path, G_FILE_TEST_IS_REGULAR))) &&
           ra_unread_use_unopened(entry) == RA_FILE_PACKED;
}

void ra_archives_unpack(GArray *entries)
{
    guint64 bytes_left = RA_MAX_ARCHIVE_BYTES;
    for (guint i = 0; i < entries->len;) {
        RaFileEntry *entry = &g_array_index(entries, RaFileEntry, i);
        g_autoptr(GArray) members = NULL;
        g_autoptr(GError) error = NULL;
        if (may_be_packed(entry) && unpack(entry, &bytes_left, &members, &error) && members &&
            entries->len + members->len > RA_MAX_FILES)
            ra_fail(&error, "gives the run more files than the limit of %d", RA_MAX_FILES);
        if (error) {
            entry->use = RA_FILE_INVALID;
            entry->fault = g_strdup(error->message);
        }
        if (error || !members) {
            i++;
            continue;
        }
        /* The members go to the end, where this loop reaches them too. */
        const RaFileEntry archive = *entry;
        add_members(entries, &archive, members);
        g_array_remove_index_fast(entries, i);
    }
    ra_listing_sort(entries);
}
