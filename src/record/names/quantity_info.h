/* The kind, class, direction and unit of a quantity. In each enum, zero means "not stated". */
#pragma once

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

typedef struct {
    RaKind kind;
    RaClass expected;
    RaBetter better;
    const char *unit; /* static, or owned by the run */
} RaQuantityInfo;

/* The words that files and reports use, indexed by the enums and ended by NULL. */
extern const char *const ra_kind_words[];
extern const char *const ra_class_words[];
extern const char *const ra_better_words[];

/* The defaults for one kind of quantity. */
typedef struct {
    const char *noun;     /* for sentences: "load time" */
    RaClass expected;     /* for a score, this assumes greedy decoding */
    RaBetter better;      /* a name or a reader can override it */
    double assumed_sigma; /* run-to-run sd of the log value, used when no noise was measured */
} RaKindTraits;

const RaKindTraits *ra_kind_traits(RaKind kind);
