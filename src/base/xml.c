#include "base/xml.h"

#include "base/text.h"

/* GLib's own escaping has changed between releases, and a bundle is compared byte for byte. */
void ra_xml_text(GString *out, const char *text)
{
    g_autoptr(GString) visible = g_string_new(NULL);
    ra_text_append_visible(visible, text);
    /* XML forbids these two characters too. */
    g_string_replace(visible, "\xEF\xBF\xBE", "\\ufffe", 0);
    g_string_replace(visible, "\xEF\xBF\xBF", "\\uffff", 0);
    static const char *const entities[256] = {
        ['&'] = "&amp;", ['<'] = "&lt;", ['>'] = "&gt;", ['"'] = "&quot;"};
    for (const char *at = visible->str; *at; at++) {
        if (entities[(guchar)*at])
            g_string_append(out, entities[(guchar)*at]);
        else
            g_string_append_c(out, *at);
    }
}
