#include "judge/methods/units.h"

#include <glib.h>
#include <math.h>
#include <stdbool.h>
#include <string.h>

typedef struct {
    const char *name;
    const char *base;
    double size;
} Unit;

static const Unit *find_unit(const char *name)
{
    static const Unit units[] = {
        {"ns", "s", 1e-9},    {"us", "s", 1e-6},    {"µs", "s", 1e-6},    {"ms", "s", 1e-3},
        {"s", "s", 1},        {"sec", "s", 1},      {"min", "s", 60},     {"h", "s", 3600},
        {"B", "B", 1},        {"kB", "B", 1e3},     {"KB", "B", 1e3},     {"MB", "B", 1e6},
        {"GB", "B", 1e9},     {"TB", "B", 1e12},    {"KiB", "B", 0x1p10}, {"MiB", "B", 0x1p20},
        {"GiB", "B", 0x1p30}, {"TiB", "B", 0x1p40},
    };
    size_t length = strcspn(name, "/");
    for (size_t i = 0; i < G_N_ELEMENTS(units); i++)
        if (strlen(units[i].name) == length && strncmp(units[i].name, name, length) == 0)
            return &units[i];
    return NULL;
}

/* The part of a unit from its slash on, as in ns/op. */
static const char *denominator(const char *name)
{
    return name + strcspn(name, "/");
}

double ra_unit_factor(const char *from, const char *to)
{
    if (!from || !to || g_str_equal(from, to))
        return 1;
    const Unit *own = find_unit(from);
    const Unit *wanted = find_unit(to);
    bool are_alike = own && wanted && g_str_equal(own->base, wanted->base) &&
                     g_str_equal(denominator(from), denominator(to));
    return are_alike ? own->size / wanted->size : NAN;
}
