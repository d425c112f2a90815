/* Sorts pointers into lists by a text, and keeps the order in which they came. */
#pragma once

#include <glib.h>

typedef struct {
    GPtrArray *lists;   /* a GPtrArray for each key */
    GHashTable *by_key; /* private */
} RaBuckets;

RaBuckets *ra_buckets_new(void);
void ra_buckets_free(RaBuckets *buckets);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaBuckets, ra_buckets_free)

/* Takes `key`. */
void ra_buckets_add(RaBuckets *buckets, char *key, void *member);
