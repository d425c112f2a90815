/* Scans arbitrary bytes as a model. Any bytes after the word SOURCE are the file to compare with.
 * Every scan must give valid JSON, and a model must never differ from itself. */
#include "target.h"

#include "base/json/json.h"
#include "document/markdown.h"
#include "document/terminal.h"
#include "report/scan_json.h"
#include "tensor/gguf/header.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

static const char separator[] = "SOURCE";

/* Writes the bytes to an unnamed file, which is reused for every input, and returns a path to it.
 */
static char *store(FILE **file, const uint8_t *data, size_t size)
{
    if (!*file)
        *file = tmpfile();
    int descriptor = *file ? fileno(*file) : -1;
    if (ftruncate(descriptor, 0) != 0 || pwrite(descriptor, data, size, 0) != (ssize_t)size)
        g_error("cannot write a temporary file");
    return g_strdup_printf("/dev/fd/%d", descriptor);
}

/* Most inputs fail this check, which is many times faster than a scan and its reports. */
static bool is_refused_gguf(const char *path)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(RaFile) file = ra_file_open(path, &error);
    g_assert_no_error(error);
    g_autoptr(RaGguf) header = ra_gguf_recognise(file) ? ra_gguf_read_header(file, &error) : NULL;
    g_assert(!error || (!header && g_utf8_validate(error->message, -1, NULL)));
    return error != NULL;
}

static void check_scan(const char *path, const char *source)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(RaScan) scan = ra_scan(path, source, 1, &error);
    g_assert(!scan != !error);
    if (!scan)
        return;
    g_assert(scan->decision != RA_SCAN_CLEAN || scan->checked == scan->model->tensors->len);
    g_assert(source != path || scan->matches[RA_MATCH_DIFFERENT] == 0);

    g_autoptr(GString) out = g_string_new(NULL);
    RaScanReport report = {scan, scan->model->tensors};
    ra_scan_write_json(&report, out);
    g_autoptr(cJSON) root = ra_json_parse(out->str, 1, &error);
    if (!root)
        g_error("the report is not JSON: %s", error->message);
    g_autoptr(RaBlock) page = ra_scan_page(&report, RA_FOR_MARKDOWN);
    ra_write_markdown(page, out);
    g_autoptr(RaBlock) view = ra_scan_page(&report, RA_FOR_TERMINAL);
    ra_write_terminal(view, (RaTerminal){.width = 80}, out);
    g_assert(g_utf8_validate(out->str, -1, NULL));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static FILE *files[2];
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
    size_t length = 0;
    while (length < size && (size - length < strlen(separator) ||
                             memcmp(data + length, separator, strlen(separator)) != 0))
        length++;
    g_autofree char *path = store(&files[0], data, length);
    if (is_refused_gguf(path))
        return 0;
    size_t rest = length + strlen(separator);
    g_autofree char *source = rest <= size ? store(&files[1], data + rest, size - rest) : NULL;

    check_scan(path, source ? source : size % 2 == 0 ? path : NULL);
    return 0;
}
