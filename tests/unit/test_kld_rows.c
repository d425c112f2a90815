/* Tests a file that shrinks after its header has been checked, which a CLI test cannot arrange. */
#include "check.h"

#include "tensor/kld/kld.h"

#include <glib/gstdio.h>
#include <string.h>
#include <unistd.h>

enum { ROWS = 64, WIDTH = 1024, ROW_BYTES = 4 * WIDTH, HEADER_BYTES = 128 };

typedef struct {
    char *path;
    off_t size;
} Truncation;

static char *write_zeros(void)
{
    char *path = NULL;
    int descriptor = g_file_open_tmp(NULL, &path, NULL);
    char header[HEADER_BYTES] = "\x93NUMPY\1\0\x76\0"
                                "{'descr': '<f4', 'fortran_order': False, 'shape': (64, 1024)}";
    assert_int_equal(write(descriptor, header, sizeof header), sizeof header);
    assert_int_equal(ftruncate(descriptor, HEADER_BYTES + ROWS * ROW_BYTES), 0);
    close(descriptor);
    return path;
}

static void truncate_once_started(void *data, G_GNUC_UNUSED const char *unit, guint done,
                                  G_GNUC_UNUSED guint total)
{
    const Truncation *truncation = data;
    if (done > 0)
        assert_int_equal(truncate(truncation->path, truncation->size), 0);
}

static void assert_truncation_is_reported(off_t size, const char *expected)
{
    g_autofree char *path = write_zeros();
    RaKldOptions options = {.kernel = ra_kld_kernel(ra_processor_best()),
                            .threads = 1,
                            .progress = {truncate_once_started, &(Truncation){path, size}}};
    g_autoptr(GError) error = NULL;
    g_autoptr(RaKld) kld = ra_kld_compare(path, path, &options, &error);
    g_unlink(path);
    assert_null(kld);
    assert_string_equal(error->message + strlen(path), expected);
}

TEST(a_mapped_file_that_shrinks_gives_an_error_and_does_not_crash)
{
    assert_truncation_is_reported(HEADER_BYTES + 42 * ROW_BYTES,
                                  ": window 0, row 42: the file shrank while it was being read");
}

TEST(a_mapped_file_that_loses_part_of_its_last_page_gives_an_error)
{
    assert_truncation_is_reported(HEADER_BYTES + ROWS * ROW_BYTES - 4,
                                  ": window 0, row 63: the file shrank while it was being read");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_mapped_file_that_shrinks_gives_an_error_and_does_not_crash),
        cmocka_unit_test(a_mapped_file_that_loses_part_of_its_last_page_gives_an_error),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
