#include "cli/reporting.h"

#include "base/os/output.h"
#include "base/text.h"

#include <string.h>

typedef struct {
    const char *path;
    RaRenderer *render;
} Output;

void ra_reporting_clear(RaReporting *reporting)
{
    g_free(reporting->format);
    g_strfreev(reporting->allowed);
    g_strfreev(reporting->paths);
    g_clear_pointer(&reporting->outputs, g_array_unref);
}

static bool check_allowed(const RaReporting *reporting, GError **error)
{
    const char *words[RA_PASS + 2] = {0};
    for (guint decision = 0, count = 0; decision <= RA_PASS; decision++)
        if (ra_text_find(words, ra_decision_word(reporting->mode, decision)) < 0)
            words[count++] = ra_decision_word(reporting->mode, decision);
    g_autofree char *choices = ra_text_choices(words);
    for (char **word = reporting->allowed; word && *word; word++)
        if (ra_text_find(words, *word) < 0)
            return ra_fail(error, "--allow: expected %s, found \"%s\"", choices, *word);
    return true;
}

static void render_summary(const RaVerdict *verdict, GString *out)
{
    g_string_append_printf(out, "%s: ", ra_decision_word(verdict->mode, verdict->decision));
    ra_text_append_visible(out, verdict->reason);
    g_string_append_c(out, '\n');
}

static RaRenderer *renderer_for(const char *path, RaRenderer *chosen, GError **error)
{
    g_autofree char *name = g_path_get_basename(path);
    const char *dot = strrchr(name, '.');
    RaRenderer *render = dot ? ra_renderer_for_extension(dot + 1) : NULL;
    if (render || chosen)
        return render ? render : chosen;
    if (dot)
        ra_fail(error, "%s: there is no format for the extension %s. Name one with --format", path,
                dot);
    return dot ? NULL : ra_render_markdown;
}

/* Files come first. With -o and no --format, standard output gets only the decision. */
bool ra_reporting_check(RaReporting *reporting, GError **error)
{
    GArray *outputs = reporting->outputs = g_array_new(FALSE, FALSE, sizeof(Output));
    RaRenderer *chosen = reporting->format ? ra_renderer_named(reporting->format, error) : NULL;
    if (reporting->format && !chosen)
        return ra_fail_at(error, "--format");
    bool has_stdout = false;
    for (char **path = reporting->paths; path && *path; path++) {
        Output output = {*path, renderer_for(*path, chosen, error)};
        if (!output.render)
            return false;
        has_stdout |= g_str_equal(*path, "-") || g_str_equal(*path, "/dev/stdout");
        g_array_append_val(outputs, output);
    }
    Output terminal = {"-", chosen             ? chosen
                            : outputs->len > 0 ? render_summary
                                               : ra_render_markdown};
    if (!has_stdout)
        g_array_append_val(outputs, terminal);
    return check_allowed(reporting, error);
}

RaExit ra_reporting_deliver(const RaReporting *reporting, const RaVerdict *verdict, GError **error)
{
    static const RaExit codes[] = {
        [RA_INCOMPARABLE] = RA_EXIT_UNDECIDED, [RA_DIVERGED] = RA_EXIT_CHANGED,
        [RA_SHIFTED] = RA_EXIT_CHANGED,        [RA_INCOMPLETE] = RA_EXIT_UNDECIDED,
        [RA_CAPABILITY_GAP] = RA_EXIT_GAP,     [RA_PASS] = RA_EXIT_OK,
    };
    for (guint i = 0; i < reporting->outputs->len; i++) {
        Output output = g_array_index(reporting->outputs, Output, i);
        g_autoptr(GString) text = g_string_new(NULL);
        output.render(verdict, text);
        if (!ra_output_write(output.path, text, error))
            return RA_EXIT_ERROR;
    }
    bool is_allowed =
        reporting->allowed && g_strv_contains((const char *const *)reporting->allowed,
                                              ra_decision_word(verdict->mode, verdict->decision));
    return is_allowed ? RA_EXIT_OK : codes[verdict->decision];
}
