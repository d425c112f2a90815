/* The role of a context field, which decides what it means when two runs differ in that field. */
#pragma once

typedef enum {
    RA_ROLE_SETTING,
    RA_ROLE_WORKLOAD, /* runs with different workloads cannot be compared */
    RA_ROLE_MODEL,    /* must match in an audit; in a gate it may be the change under test */
    RA_ROLE_SEED,     /* treated like the model */
    RA_ROLE_MACHINE,
    RA_ROLE_SOFTWARE,
    RA_ROLE_INCIDENTAL, /* timestamps, log paths and notes, which are expected to differ */
} RaRole;
