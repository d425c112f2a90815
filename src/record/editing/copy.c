#include "record/editing/copy.h"

RaRun *ra_run_new_like(const RaRun *from)
{
    RaRun *run = ra_run_new();
    run->started_at = ra_run_intern(run, from->started_at);
    run->finished_at = ra_run_intern(run, from->finished_at);
    run->status = ra_run_intern(run, from->status);
    run->pairing = ra_run_intern(run, from->pairing);
    run->policy_sha256 = ra_run_intern(run, from->policy_sha256);
    ra_run_copy_columns(run, from);
    return run;
}

void ra_run_copy_context(RaRun *run, const RaRun *from)
{
    for (guint i = 0; i < from->failures->len; i++)
        ra_run_add_failure(run, g_array_index(from->failures, RaFailure, i));
    for (GTreeNode *node = g_tree_node_first(from->context); node; node = g_tree_node_next(node))
        ra_run_set_field(run, *(RaField *)g_tree_node_value(node));
}

void ra_run_copy_columns(RaRun *run, const RaRun *from)
{
    for (guint i = 0; i < from->columns->len; i++) {
        RaColumnReading column = g_array_index(from->columns, RaColumnReading, i);
        ra_run_add_column(run, column.name, column.use);
    }
}
