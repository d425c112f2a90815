/* Lists the machine's processes from /proc. */
#pragma once

#include <glib.h>
#include <sys/types.h>

typedef struct {
    pid_t id;
    pid_t parent;
    pid_t group;
    pid_t session;
} RaProcEntry;

/* Returns an array of RaProcEntry, which the caller frees. It is empty on a system without /proc.
 * A listed process may have exited by the time the caller uses its entry. */
GArray *ra_proc_list(void);
