#include "base/os/output.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

static bool write_stream(FILE *stream, const GString *text)
{
    return fwrite(text->str, 1, text->len, stream) == text->len && fflush(stream) == 0;
}

static bool write_in_place(const char *path, const GString *text, GError **error)
{
    FILE *stream = fopen(path, "ab");
    bool ok = stream && write_stream(stream, text);
    if (stream && fclose(stream) != 0)
        ok = false;
    return ok || ra_fail(error, "%s: cannot write: %s", path, g_strerror(errno));
}

static bool replace_file(const char *path, int mode, const GString *text, GError **error)
{
    g_autofree char *target = realpath(path, NULL);
    return g_file_set_contents_full(target ? target : path, text->str, (gssize)text->len,
                                    G_FILE_SET_CONTENTS_CONSISTENT, mode, error) ||
           ra_fail_at(error, "%s: cannot write", path);
}

bool ra_output_write(const char *path, const GString *text, GError **error)
{
    if (g_str_equal(path, "-"))
        return write_stream(stdout, text) ||
               ra_fail(error, "standard output: cannot write: %s", g_strerror(errno));

    struct stat status;
    if (stat(path, &status) != 0)
        return g_file_test(path, G_FILE_TEST_IS_SYMLINK) ? write_in_place(path, text, error)
                                                         : replace_file(path, 0666, text, error);
    /* These paths name an open descriptor. Write to it, even if it refers to a regular file. */
    bool is_descriptor = g_str_has_prefix(path, "/dev/std") || g_str_has_prefix(path, "/dev/fd/");
    if (is_descriptor || !S_ISREG(status.st_mode))
        return write_in_place(path, text, error);
    return replace_file(path, (int)(status.st_mode & 0777), text, error);
}

bool ra_output_same_file(const char *left, const char *right)
{
    struct stat a;
    struct stat b;
    return stat(left, &a) == 0 && stat(right, &b) == 0 && S_ISREG(a.st_mode) &&
           a.st_dev == b.st_dev && a.st_ino == b.st_ino;
}
