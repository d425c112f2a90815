/* Sorts the rows of a table into parts that agree in some columns. */
#pragma once

#include "formats/rows/columns.h"

typedef struct {
    guint row_count;
    guint count;      /* of parts */
    guint *part_of;   /* for each row. Parts are numbered in the order in which they appear */
    GPtrArray *texts; /* for one column, the text of each part, which is "" for empty cells */
} RaPartition;

/* All the rows in one part. */
RaPartition *ra_partition_new(guint row_count);
void ra_partition_free(RaPartition *partition);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaPartition, ra_partition_free)

/* `records` is an array of RaLocatedValue. */
RaPartition *ra_partition_by_column(const GArray *records, const RaInputColumn *column);

/* A new partition whose rows are together only if they are together in both. */
RaPartition *ra_partition_cross(const RaPartition *left, const RaPartition *right);

/* Replaces `*partition` with its cross with `other`. */
void ra_partition_refine(RaPartition **partition, const RaPartition *other);

static inline const char *ra_partition_text(const RaPartition *partition, guint row)
{
    return partition->texts->pdata[partition->part_of[row]];
}
