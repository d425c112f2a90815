#include "formats/load.h"

#include "base/text.h"
#include "formats/generic.h"

#include <string.h>

static const RaFormat *find_format(const RaSource *source)
{
    const char *schema = ra_json_get_string(ra_source_document(source), "schema");
    if (schema && g_str_has_prefix(schema, "reproaudit."))
        return &ra_format_record;
    const RaFormat *format = ra_format_find(source);
    const RaFormat *const generic[] = {&ra_format_record, &ra_format_rows};
    for (size_t i = 0; !format && i < G_N_ELEMENTS(generic); i++)
        if (generic[i]->recognises(source))
            format = generic[i];
    return format;
}

static bool read_into(RaRun *run, RaSource *source, GError **error)
{
    const RaFormat *format = find_format(source);
    if (!format) {
        const char *text = ra_source_text(source);
        return ra_source_check(source, error) &&
               ra_fail(error, text[strspn(text, " \t\n")] ? "holds no results in a known format"
                                                          : "holds no results: it is empty");
    }
    if (!format->read(source, run, error) || !ra_run_finish(run, error))
        return false;
    if (ra_source_crash(source) && ra_source_syntax(source) != RA_SYNTAX_TEXT)
        ra_run_add_failure(run, (RaFailure){.reason = ra_source_crash(source)});
    /* A run in which everything failed is still evidence: it makes the verdict incomplete. */
    return run->quantities->len > 0 || run->failures->len > 0 || run->status ||
           ra_fail(error, "holds no results: there is no measured number in it");
}

RaRun *ra_run_read(RaSource *source, const char *path, GError **error)
{
    g_autoptr(RaRun) run = ra_run_new();
    run->path = ra_run_keep(run, path);
    if (!read_into(run, source, error)) {
        ra_fail_at(error, "%s", ra_text_file_label(path));
        return NULL;
    }
    if (!run->id) {
        g_autofree char *name = g_filename_display_basename(ra_text_file_label(path));
        run->id = ra_run_keep(run, name);
    }
    return g_steal_pointer(&run);
}

RaRun *ra_run_load(const char *path, const RaReadOptions *options, GError **error)
{
    g_autoptr(RaSource) source = ra_source_open(path, options, error);
    if (source)
        return ra_run_read(source, path, error);
    ra_fail_at(error, "%s", ra_text_file_label(path));
    return NULL;
}
