/* Fuzzes the files that kld reads. The input is split at each SEPARATOR into a reference, a
 * candidate, the reference's manifest, its config.env and a token file. If there is only one part,
 * the reference is compared with itself. A comparison that succeeds must produce a report and a
 * valid run record. */
#define _GNU_SOURCE /* for memmem */

#include "target.h"

#include "document/html.h"
#include "document/markdown.h"
#include "document/terminal.h"
#include "formats/record/record.h"
#include "report/kld_record.h"
#include "report/pages/kld.h"

#include <glib/gstdio.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

#define SEPARATOR "\n=====\n"

enum { REFERENCE, CANDIDATE, MANIFEST, CONFIG, TOKENS, PARTS };

static char *root;
static char *folder;
static char *paths[PARTS];

static void remove_files(void)
{
    for (size_t i = 0; i < PARTS; i++)
        g_unlink(paths[i]);
    g_rmdir(folder);
    g_rmdir(root);
}

static void make_folders(void)
{
    static const char *const names[PARTS] = {"r/logits_0.safetensors", "c", "r/manifest.json",
                                             "r/config.env", "tokens"};
    const char *parent = g_access("/dev/shm", W_OK) == 0 ? "/dev/shm" : g_get_tmp_dir();
    root = g_mkdtemp(g_build_filename(parent, "logits-XXXXXX", NULL));
    folder = g_build_filename(root, "r", NULL);
    for (size_t i = 0; i < PARTS; i++)
        paths[i] = g_build_filename(root, names[i], NULL);
    if (g_mkdir(folder, 0700) != 0 || atexit(remove_files) != 0)
        g_error("cannot make %s", folder);
    g_log_set_always_fatal(G_LOG_LEVEL_CRITICAL | G_LOG_LEVEL_WARNING);
}

static size_t write_parts(const char *at, const char *end)
{
    size_t count = 0;
    for (size_t i = 0; i < PARTS; i++) {
        g_unlink(paths[i]);
        if (!at)
            continue;
        const char *stop = memmem(at, (size_t)(end - at), SEPARATOR, strlen(SEPARATOR));
        if (!g_file_set_contents_full(paths[count++], at, (stop ? stop : end) - at,
                                      G_FILE_SET_CONTENTS_NONE, 0600, NULL))
            g_error("cannot write %s", paths[i]);
        at = stop ? stop + strlen(SEPARATOR) : NULL;
    }
    return count;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    if (!root)
        make_folders();
    size_t parts = write_parts((const char *)data, (const char *)data + size);
    RaKldOptions options = {.stated.tokens_path = parts > TOKENS ? paths[TOKENS] : NULL,
                            .kernel = ra_kld_kernel(ra_processor_best()),
                            .threads = 1};
    g_autoptr(GError) error = NULL;
    g_autoptr(RaKld) kld =
        ra_kld_compare(size % 2 ? folder : paths[REFERENCE],
                       paths[parts > CANDIDATE ? CANDIDATE : REFERENCE], &options, &error);
    g_assert(!kld != !error);
    if (!kld)
        return 0;
    const double *quantiles = kld->summary.quantiles;
    g_assert(quantiles[RA_QUANTILE_MIN] >= 0 && isfinite(kld->summary.mean.value));
    g_assert(parts > CANDIDATE || quantiles[RA_QUANTILE_MAX] == 0);

    g_autoptr(GString) text = g_string_new(NULL);
    g_autoptr(RaBlock) page = ra_kld_page(kld, RA_FOR_HTML); /* the page with the most content */
    ra_write_markdown(page, text);
    ra_write_html(page, text);
    ra_write_terminal(page, (RaTerminal){.width = 80}, text);
    ra_kld_write_record(kld, g_string_truncate(text, 0));
    g_autoptr(cJSON) record = ra_json_parse(text->str, 1, &error);
    g_autoptr(RaRun) run = record ? ra_record_read(record, &error) : NULL;
    if (!run)
        g_error("the record cannot be read: %s", error->message);
    return 0;
}
