#include "tensor/file.h"

#include "base/number.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

G_DEFINE_QUARK(ra_file_error, ra_file_error)

static bool fail_unreadable(GError **error, const char *cause)
{
    g_set_error_literal(error, RA_FILE_ERROR, RA_FILE_UNREADABLE, cause);
    return false;
}

RaFile *ra_file_open(const char *path, GError **error)
{
    g_autoptr(RaFile) file = g_new0(RaFile, 1);
    file->path = g_strdup(path);
    /* Without O_NONBLOCK, opening a named pipe waits for a writer. */
    file->descriptor = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;
    if (file->descriptor < 0 || fstat(file->descriptor, &status) != 0) {
        ra_fail(error, "%s", g_strerror(errno));
        return NULL;
    }
    if (!S_ISREG(status.st_mode)) {
        ra_fail(error, "is a %s, where a regular file is needed",
                S_ISDIR(status.st_mode) ? "directory" : "pipe or device");
        return NULL;
    }
    file->size = (uint64_t)status.st_size;
    return g_steal_pointer(&file);
}

void ra_file_close(RaFile *file)
{
    if (!file)
        return;
    if (file->descriptor >= 0)
        close(file->descriptor);
    g_free(file->path);
    g_free(file);
}

bool ra_file_check_range(const RaFile *file, uint64_t offset, uint64_t length, GError **error)
{
    if (offset <= file->size && length <= file->size - offset)
        return true;
    g_set_error(error, RA_FILE_ERROR, RA_FILE_CUT_SHORT,
                "the file is cut short: it has %s bytes, and needs %s", ra_counted(file->size).text,
                ra_number_count((double)offset + (double)length).text);
    return false;
}

bool ra_file_read(const RaFile *file, uint64_t offset, void *out, size_t length, GError **error)
{
    if (!ra_file_check_range(file, offset, length, error))
        return false;
    for (size_t done = 0; done < length;) {
        ssize_t count =
            pread(file->descriptor, (char *)out + done, length - done, (off_t)(offset + done));
        if (count == 0)
            return fail_unreadable(error, "the file shrank while it was being read");
        if (count < 0 && errno != EINTR)
            return fail_unreadable(error, g_strerror(errno));
        done += (size_t)MAX(count, 0);
    }
    return true;
}

char *ra_file_read_new(const RaFile *file, uint64_t offset, size_t length, GError **error)
{
    if (!ra_file_check_range(file, offset, length, error))
        return NULL;
    g_autofree char *bytes = g_malloc(length + 1);
    bytes[length] = '\0';
    return ra_file_read(file, offset, bytes, length, error) ? g_steal_pointer(&bytes) : NULL;
}

bool ra_file_has_at(const RaFile *file, uint64_t offset, const char *magic)
{
    g_autofree char *bytes = ra_file_read_new(file, offset, strlen(magic), NULL);
    return bytes && g_str_equal(bytes, magic);
}

const char *ra_file_failed_download(const RaFile *file)
{
    static const char *const web_page = "a web page, saved in place of the download";
    static const char *const reply = "a server's error message, saved in place of the download";
    const char *const signs[][2] = {
        {"version https://git-lfs", "a Git LFS pointer. Fetch the data with git lfs pull"},
        {"<!doctype", web_page},
        {"<html", web_page},
        {"<head", web_page},
        {"<?xml", reply},
        {"{\"error\"", reply},
    };
    if (file->size == 0)
        return "empty";
    char start[256] = "";
    if (!ra_file_read(file, 0, start, MIN(file->size, sizeof start - 1), NULL))
        return NULL;
    const char *text = start + strspn(start, RA_BYTE_ORDER_MARK " \t\r\n");
    for (size_t i = 0; i < G_N_ELEMENTS(signs); i++)
        if (g_ascii_strncasecmp(text, signs[i][0], strlen(signs[i][0])) == 0)
            return signs[i][1];
    return NULL;
}

const char *ra_file_stand_in(const RaFile *file)
{
    if (ra_file_has_at(file, 0, "PK\3\4"))
        return "a zip archive, as torch.save and numpy.savez write";
    return ra_file_failed_download(file);
}
