#include "base/error.h"

bool ra_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(
        error, g_error_new_valist(g_quark_from_static_string("reproaudit"), 0, format, arguments));
    va_end(arguments);
    return false;
}

bool ra_fail_at(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *place = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    g_prefix_error(error, "%s: ", place);
    return false;
}
