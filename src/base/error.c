#include "base/error.h"

G_DEFINE_QUARK(reproaudit, ra_error)

bool ra_fail(GError **error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(RA_ERROR, RA_ERROR_FAILED, format, arguments));
    va_end(arguments);
    return false;
}

bool ra_fail_with(GError **error, RaErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(RA_ERROR, (gint)code, format, arguments));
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
