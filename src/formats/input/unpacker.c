#include "formats/input/unpacker.h"

#include <dlfcn.h>

/* The name of every release of libarchive 3. */
#define LIBRARY "libarchive.so.13"

static void *load_calls(G_GNUC_UNUSED void *unused)
{
    static RaArchiveCalls calls;
    void *library = dlopen(LIBRARY, RTLD_NOW);
    bool is_complete = library != NULL;
#define LOAD(name)                                                                                 \
    is_complete = is_complete && (*(void **)&calls.name = dlsym(library, "archive_" #name));
    RA_FOR_EACH_ARCHIVE_CALL(LOAD)
#undef LOAD
    return is_complete ? &calls : NULL;
}

void ra_unpacker_close(RaUnpacker *unpacker)
{
    if (unpacker->archive)
        unpacker->call->read_free(unpacker->archive);
    ra_stored_close(unpacker->stored);
    g_clear_error(&unpacker->read_error);
    g_free(unpacker);
}

static bool fail(const RaUnpacker *unpacker, GError **error)
{
    if (unpacker->read_error)
        return ra_fail(error, "%s", unpacker->read_error->message);
    const char *cause = unpacker->call->error_string(unpacker->archive);
    g_autofree char *valid = g_utf8_make_valid(cause ? cause : "it is damaged", -1);
    return ra_fail(error, "cannot be unpacked: %s. Was the file cut short?", valid);
}

bool ra_unpacker_fail_at_limit(guint64 limit, GError **error)
{
    return ra_fail(error, "unpacks to more than the limit of %d GiB. Unpack it first",
                   (int)(limit >> 30));
}

static la_ssize_t give_block(G_GNUC_UNUSED struct archive *archive, void *data, const void **block)
{
    RaUnpacker *unpacker = data;
    *block = unpacker->block;
    g_clear_error(&unpacker->read_error);
    return ra_stored_read(unpacker->stored, unpacker->block, sizeof unpacker->block,
                          &unpacker->read_error);
}

static la_int64_t seek(G_GNUC_UNUSED struct archive *archive, void *data, la_int64_t offset,
                       int whence)
{
    gint64 position = ra_stored_seek(((RaUnpacker *)data)->stored, offset, whence);
    return position < 0 ? ARCHIVE_FATAL : position;
}

static struct archive *new_archive(const RaArchiveCalls *call)
{
    int (*const filters[])(struct archive *) = {
        call->read_support_filter_gzip, call->read_support_filter_zstd,
        call->read_support_filter_xz,   call->read_support_filter_bzip2,
        call->read_support_filter_lz4,
    };
    struct archive *archive = call->read_new();
    for (size_t i = 0; i < G_N_ELEMENTS(filters); i++) {
        /* A libarchive that lacks a method warns here, and would then start a program for it. */
        struct archive *trial = call->read_new();
        if (filters[i](trial) == ARCHIVE_OK)
            filters[i](archive);
        call->read_free(trial);
    }
    call->read_support_format_tar(archive);
    call->read_support_format_zip(archive);
    call->read_support_format_raw(archive);
    call->read_support_format_empty(archive);
    return archive;
}

bool ra_unpacker_next(RaUnpacker *unpacker, GError **error)
{
    int status = unpacker->call->read_next_header(unpacker->archive, &unpacker->member);
    if (status == ARCHIVE_EOF)
        unpacker->member = NULL;
    return status == ARCHIVE_EOF || status == ARCHIVE_OK || status == ARCHIVE_WARN ||
           fail(unpacker, error);
}

static bool start(RaUnpacker *unpacker, GError **error)
{
    static GOnce once = G_ONCE_INIT;
    const RaArchiveCalls *call = unpacker->call = g_once(&once, load_calls, NULL);
    if (!call)
        return ra_fail(error, "is packed, and " LIBRARY " cannot be loaded. Install libarchive, or "
                              "unpack the file");
    struct archive *archive = unpacker->archive = new_archive(call);
    if (ra_stored_size(unpacker->stored) > 0)
        call->read_set_seek_callback(archive, seek);
    if (call->read_open(archive, unpacker, NULL, give_block, NULL) != ARCHIVE_OK)
        return fail(unpacker, error);
    if (!ra_unpacker_next(unpacker, error))
        return false;
    int format = call->format(archive) & ARCHIVE_FORMAT_BASE_MASK;
    unpacker->container = format == ARCHIVE_FORMAT_ZIP                       ? RA_PACKED_ZIP
                          : format == ARCHIVE_FORMAT_TAR && unpacker->member ? RA_PACKED_TAR
                          : call->filter_count(archive) > 1                  ? RA_PACKED_STREAM
                                                                             : RA_NOT_PACKED;
    return true;
}

RaUnpacker *ra_unpacker_open(RaStoredFile *stored, GError **error)
{
    g_autoptr(RaUnpacker) unpacker = g_new0(RaUnpacker, 1);
    unpacker->stored = stored;
    return start(unpacker, error) ? g_steal_pointer(&unpacker) : NULL;
}

gssize ra_unpacker_read(RaUnpacker *unpacker, char *buffer, size_t size, GError **error)
{
    gssize count =
        unpacker->member ? unpacker->call->read_data(unpacker->archive, buffer, size) : 0;
    if (count < 0) {
        fail(unpacker, error);
        return -1;
    }
    unpacker->unpacked_bytes += (guint64)count;
    return count;
}
