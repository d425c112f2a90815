#include "plugins/llama/reference.h"

#include "base/digest.h"
#include "base/os/output.h"
#include "tensor/file.h"

#include <errno.h>
#include <fcntl.h>
#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

/* The file starts with "_logits_" and three 32-bit numbers: context size, vocabulary size and
 * number of chunks. These determine the size of a complete file. */
static bool read_chunks(const RaReference *reference, const char *path, guint *chunks,
                        GError **error)
{
    char header[20];
    g_autoptr(RaFile) file = ra_file_open(path, error);
    if (!file || !ra_file_read(file, 0, header, sizeof header, error))
        return false;
    /* Compute sizes as doubles: they are exact for real files, and a corrupt header cannot overflow
     * them. */
    double ctx = (double)ra_little_endian(header + 8, 4);
    uint64_t vocabulary = ra_little_endian(header + 12, 4);
    *chunks = (guint)ra_little_endian(header + 16, 4);
    guint scored = ra_reference_scored_tokens(reference->ctx);
    double row_bytes = 2 * (double)(vocabulary + vocabulary % 2 + 4);
    if (memcmp(header, "_logits_", 8) != 0 || ctx != reference->ctx || *chunks == 0 ||
        (double)file->size != sizeof header + *chunks * (4 * ctx + scored * row_bytes))
        return ra_fail(error, "not a complete logits file for a context of %u", reference->ctx);
    return reference->chunks == 0 || *chunks == reference->chunks ||
           ra_fail(error, "the corpus has only %u of the %u requested chunks", *chunks,
                   reference->chunks);
}

bool ra_reference_count_chunks(const RaReference *reference, guint *chunks, GError **error)
{
    return read_chunks(reference, reference->path, chunks, error) ||
           ra_fail_at(error, "%s", reference->path);
}

/* Writes the checksum before it moves the logits into place, so that a cached file always has
 * one. */
static char *create(const RaReference *reference, const char *checksum_path,
                    RaReferenceWriter *write_logits, void *data, GError **error)
{
    g_autofree char *partial_path = g_strconcat(reference->path, ".part", NULL);
    g_unlink(partial_path);
    bool ok = write_logits(partial_path, data, error) &&
              (read_chunks(reference, partial_path, &(guint){0}, error) ||
               ra_fail_at(error, "the reference logits"));
    g_autofree char *digest = ok ? ra_digest_file(partial_path, error) : NULL;
    g_autoptr(GString) text = g_string_new(digest);
    ok = digest && ra_output_write(checksum_path, text, error) &&
         ((g_chmod(partial_path, 0444) == 0 && g_rename(partial_path, reference->path) == 0) ||
          ra_fail(error, "%s: cannot write: %s", reference->path, g_strerror(errno)));
    g_unlink(partial_path);
    return ok ? g_steal_pointer(&digest) : NULL;
}

static char *verify(const RaReference *reference, const char *checksum_path, GError **error)
{
    g_autofree char *digest = ra_digest_file(reference->path, error);
    g_autofree char *stored_digest = NULL;
    if (digest && (!g_file_get_contents(checksum_path, &stored_digest, NULL, NULL) ||
                   !g_str_equal(stored_digest, digest))) {
        ra_fail(error,
                "%s: the cached file has changed since it was created. Delete it so that it is "
                "created again",
                reference->path);
        return NULL;
    }
    return g_steal_pointer(&digest);
}

char *ra_reference_ensure(const RaReference *reference, RaReferenceWriter *write_logits, void *data,
                          GError **error)
{
    g_autofree char *folder = g_path_get_dirname(reference->path);
    g_autofree char *checksum_path = g_strconcat(reference->path, ".sha256", NULL);
    g_autofree char *lock_path = g_strconcat(reference->path, ".lock", NULL);
    /* The lock makes a second runner wait until the first has created the file. */
    int lock = g_mkdir_with_parents(folder, 0777) == 0
                   ? open(lock_path, O_WRONLY | O_CREAT | O_CLOEXEC, 0666)
                   : -1;
    bool is_locked = lock >= 0 && lockf(lock, F_LOCK, 0) == 0;
    int lock_errno = errno;
    char *digest = NULL;
    if (g_file_test(reference->path, G_FILE_TEST_EXISTS))
        digest = verify(reference, checksum_path, error);
    else if (is_locked)
        digest = create(reference, checksum_path, write_logits, data, error);
    else
        ra_fail(error, "%s: cannot write to the cache: %s", folder, g_strerror(lock_errno));
    if (lock >= 0)
        close(lock);
    return digest;
}
