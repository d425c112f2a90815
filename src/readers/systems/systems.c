#include "readers/systems/systems.h"

#include "readers/load.h"

GPtrArray *ra_systems_load(const char *const *paths, G_GNUC_UNUSED const char *by,
                           const RaReadOptions *options, GError **error)
{
    return ra_run_load_each(paths, options, error);
}

char *ra_systems_suggest_flags(G_GNUC_UNUSED const char *const *paths,
                               G_GNUC_UNUSED const RaReadOptions *options)
{
    return NULL;
}
