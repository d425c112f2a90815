#include "record/names/quantity_info.h"

#include <stddef.h>

const char *const ra_kind_words[] = {
    "",      "throughput", "latency",    "load_time", "memory", "sensor", "size",
    "count", "perplexity", "divergence", "score",     "errors", NULL,
};
const char *const ra_class_words[] = {"", "deterministic", "noisy", NULL};
const char *const ra_better_words[] = {"", "higher", "lower", NULL};
const char *const ra_info_source_words[] = {"",     "policy",   "file", "format",
                                            "name", "conflict", NULL};

const RaKindTraits *ra_kind_traits(RaKind kind)
{
    static const RaKindTraits traits[] = {
        [RA_KIND_UNKNOWN] = {"unrecognised", RA_CLASS_UNKNOWN, RA_BETTER_UNKNOWN, 0.15,
                             RA_RANGE_UNKNOWN},
        [RA_KIND_THROUGHPUT] = {"throughput", RA_CLASS_NOISY, RA_BETTER_HIGHER, 0.10,
                                RA_RANGE_NOT_NEGATIVE},
        [RA_KIND_LATENCY] = {"time", RA_CLASS_NOISY, RA_BETTER_LOWER, 0.15, RA_RANGE_NOT_NEGATIVE},
        [RA_KIND_LOAD_TIME] = {"load time", RA_CLASS_NOISY, RA_BETTER_LOWER, 0.35,
                               RA_RANGE_NOT_NEGATIVE},
        [RA_KIND_MEMORY] = {"memory", RA_CLASS_NOISY, RA_BETTER_LOWER, 0.02, RA_RANGE_NOT_NEGATIVE},
        [RA_KIND_SENSOR] = {"power or utilisation", RA_CLASS_NOISY, RA_BETTER_UNKNOWN, 0.15,
                            RA_RANGE_UNKNOWN},
        [RA_KIND_SIZE] = {"size", RA_CLASS_DETERMINISTIC, RA_BETTER_LOWER, 0.01,
                          RA_RANGE_NOT_NEGATIVE},
        [RA_KIND_COUNT] = {"count", RA_CLASS_DETERMINISTIC, RA_BETTER_UNKNOWN, 0.05,
                           RA_RANGE_NOT_NEGATIVE},
        [RA_KIND_PERPLEXITY] = {"perplexity", RA_CLASS_DETERMINISTIC, RA_BETTER_LOWER, 0.01,
                                RA_RANGE_UNKNOWN},
        [RA_KIND_DIVERGENCE] = {"divergence", RA_CLASS_DETERMINISTIC, RA_BETTER_LOWER, 0.05,
                                RA_RANGE_UNKNOWN},
        [RA_KIND_SCORE] = {"score", RA_CLASS_DETERMINISTIC, RA_BETTER_HIGHER, 0.05,
                           RA_RANGE_UNKNOWN},
        [RA_KIND_ERRORS] = {"error count", RA_CLASS_DETERMINISTIC, RA_BETTER_LOWER, 0.15,
                            RA_RANGE_NOT_NEGATIVE},
    };
    return &traits[kind];
}

bool ra_kind_is_resource(RaKind kind)
{
    return kind == RA_KIND_LATENCY || kind == RA_KIND_LOAD_TIME || kind == RA_KIND_MEMORY ||
           kind == RA_KIND_SIZE;
}
