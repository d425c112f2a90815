/* The kind, class, direction and unit of a quantity. In each enum, zero means "not stated". */
#pragma once

#include <stdbool.h>

typedef enum {
    RA_KIND_UNKNOWN,
    RA_KIND_THROUGHPUT,
    RA_KIND_LATENCY,
    RA_KIND_LOAD_TIME,
    RA_KIND_MEMORY,
    RA_KIND_SENSOR, /* power, energy, utilisation */
    RA_KIND_SIZE,
    RA_KIND_COUNT,
    RA_KIND_PERPLEXITY,
    RA_KIND_DIVERGENCE,
    RA_KIND_SCORE,
    RA_KIND_ERRORS, /* failed requests: anything above zero is a failure, not a result */
} RaKind;

/* Whether a rerun is expected to give exactly the same value. */
typedef enum { RA_CLASS_UNKNOWN, RA_CLASS_DETERMINISTIC, RA_CLASS_NOISY } RaClass;

/* The direction in which a change is an improvement. */
typedef enum { RA_BETTER_UNKNOWN, RA_BETTER_HIGHER, RA_BETTER_LOWER } RaBetter;

/* Where a kind or a direction comes from, strongest first. A reader that knows its format need not
 * set this: ra_infer_info() takes what is stated with no source to be RA_FROM_FORMAT. */
typedef enum {
    RA_FROM_NOWHERE,
    RA_FROM_POLICY,
    RA_FROM_FILE,     /* the file says so, or gives a unit that does */
    RA_FROM_FORMAT,   /* the program that writes such files always means this */
    RA_FROM_NAME,     /* a guess from the metric's own word */
    RA_FROM_CONFLICT, /* the direction is unknown because two cues disagree */
} RaInfoSource;

/* The values that a quantity can have. */
typedef enum {
    RA_RANGE_UNKNOWN,      /* a reward, an Elo rating, a score of no known scale */
    RA_RANGE_SIGNED,       /* a delta, a drift: zero and below are ordinary */
    RA_RANGE_NOT_NEGATIVE, /* a time, a size, a count, a word error rate */
    RA_RANGE_PROPORTION,   /* an accuracy or a pass rate: 0 to 1, or 0 to 100 as a percentage */
    RA_RANGE_CORRELATION,  /* like a proportion, but it may be negative */
    RA_RANGE_AT_LEAST_ONE, /* a perplexity */
} RaRange;

/* A second reading of a name. If the values fit it, the direction of the first is dropped. */
typedef enum {
    RA_NO_DOUBT,
    RA_MAY_BE_SCORE,      /* time.anatomy is a score if its values are between 0 and 1 */
    RA_MAY_BE_PERCENTAGE, /* long_memory is a score if its values are between 0 and 100 */
    RA_MAY_BE_COUNT,      /* latency.requests is a count if its values are whole numbers */
    RA_MAY_BE_HARM,       /* wobble.score may measure a harm, unless it counts items that passed */
} RaDoubt;

typedef struct {
    RaKind kind;
    RaClass expected;
    RaBetter better;
    const char *unit; /* static, or owned by the run */
    RaInfoSource kind_source;
    RaInfoSource better_source;

    /* Only ra_infer_info() sets these, and records do not store them. */
    RaRange range;
    bool is_weak_hint; /* the kind rests on a word with other meanings, such as "peak" or "s" */
    RaBetter likely;   /* if `better` is unknown: a guess that is too weak to excuse a change */
    RaDoubt doubt;
} RaQuantityInfo;

/* The words that files and reports use, indexed by the enums and ended by NULL. */
extern const char *const ra_kind_words[];
extern const char *const ra_class_words[];
extern const char *const ra_better_words[];
extern const char *const ra_info_source_words[];

/* The defaults for one kind of quantity. */
typedef struct {
    const char *noun;     /* for sentences: "load time" */
    RaClass expected;     /* for a score, this assumes greedy decoding */
    RaBetter better;      /* a name or a reader can override it */
    double assumed_sigma; /* run-to-run sd of the log value, used when no noise was measured */
    RaRange range;
} RaKindTraits;

const RaKindTraits *ra_kind_traits(RaKind kind);

/* Whether it is a time, an amount of memory or a size: what a task uses, and not how it scores. */
bool ra_kind_is_resource(RaKind kind);
