#include "report/report.h"

#include "base/text.h"
#include "report/pages/sections.h"

void ra_render_illustrated(const RaVerdict *verdict, const char *pictures, GString *out)
{
    (verdict->mode == RA_GATE ? ra_write_gate_page : ra_write_audit_page)(verdict, pictures, out);
}

void ra_render_markdown(const RaVerdict *verdict, GString *out)
{
    ra_render_illustrated(verdict, "", out);
}

static const struct {
    const char *name;
    const char *extensions[4];
    RaRenderer *render;
} renderers[] = {
    {"md", {"md", "markdown", "txt"}, ra_render_markdown},
    {"json", {"json"}, ra_render_json},
    {"csv", {"csv"}, ra_render_csv},
    {"html", {"html", "htm"}, ra_render_html},
    {"junit", {"xml"}, ra_render_junit},
};

RaRenderer *ra_renderer_named(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(renderers) + 1] = {0};
    for (size_t i = 0; i < G_N_ELEMENTS(renderers); i++) {
        if (g_ascii_strcasecmp(renderers[i].name, name) == 0)
            return renderers[i].render;
        names[i] = renderers[i].name;
    }
    g_autofree char *choices = ra_text_choices(names);
    ra_fail(error, "expected %s, found \"%s\"", choices, name);
    return NULL;
}

RaRenderer *ra_renderer_for_extension(const char *extension)
{
    g_autofree char *lower = g_ascii_strdown(extension, -1);
    for (size_t i = 0; i < G_N_ELEMENTS(renderers); i++)
        if (g_strv_contains(renderers[i].extensions, lower))
            return renderers[i].render;
    return NULL;
}
