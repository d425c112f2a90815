#include "judge/compare/units.h"

#include <glib.h>
#include <math.h>

typedef struct {
    const char *name;
    const char *base;
    double size;
} Unit;

static const Unit *find_unit(const char *name)
{
    static const Unit units[] = {
        {"ns", "s", 1e-9},    {"us", "s", 1e-6},    {"µs", "s", 1e-6},    {"ms", "s", 1e-3},
        {"s", "s", 1},        {"min", "s", 60},     {"h", "s", 3600},     {"B", "B", 1},
        {"kB", "B", 1e3},     {"KB", "B", 1e3},     {"MB", "B", 1e6},     {"GB", "B", 1e9},
        {"TB", "B", 1e12},    {"KiB", "B", 0x1p10}, {"MiB", "B", 0x1p20}, {"GiB", "B", 0x1p30},
        {"TiB", "B", 0x1p40},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (g_str_equal(units[i].name, name))
            return &units[i];
    return NULL;
}

double ra_unit_factor(const char *from, const char *to)
{
    if (!from || !to || g_str_equal(from, to))
        return 1;
    const Unit *own = find_unit(from);
    const Unit *wanted = find_unit(to);
    return own && wanted && g_str_equal(own->base, wanted->base) ? own->size / wanted->size : NAN;
}
