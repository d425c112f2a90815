#include "formats/items/layout/grouping.h"

#include "record/names/vocabulary.h"

static void refine_by_role(const RaItemTable *table, RaPartition **partition, RaItemRole role)
{
    for (guint i = 0; i < table->columns->len; i++) {
        RaItemColumn *column = table->columns->pdata[i];
        if (column->role == role)
            ra_partition_refine(partition, ra_item_column_parts(table, column));
    }
}

/* Whether nearly every part of `answers` has each of the values, about equally often. */
static bool is_balanced(const RaPartition *answers, const RaPartition *values,
                        const RaPartition *crossed)
{
    g_autofree guint *sizes = g_new0(guint, crossed->count);
    for (guint row = 0; row < crossed->row_count; row++)
        sizes[crossed->part_of[row]]++;
    guint usual_size = (crossed->row_count + crossed->count / 2) / crossed->count;
    guint usual = 0;
    for (guint part = 0; part < crossed->count; part++)
        usual += sizes[part] == usual_size;
    return usual >= 0.9 * answers->count * values->count;
}

/* A setting takes a few values, and each question is asked under each. What a model wrote also
 * differs between its answers, but not so regularly. */
static bool explains_repeats(const RaPartition *answers, const RaPartition *values)
{
    if (values->count == 1 || values->count > values->row_count / 2)
        return false;
    g_autoptr(RaPartition) crossed = ra_partition_cross(answers, values);
    return (crossed->count == crossed->row_count && values->count <= crossed->count / 4) ||
           is_balanced(answers, values, crossed);
}

static void find_labels(RaItemTable *table, RaPartition **answers)
{
    guint rows = table->records->len;
    for (guint i = 0; i < table->columns->len && (*answers)->count < rows; i++) {
        RaItemColumn *column = table->columns->pdata[i];
        const RaOutcomeCounts *counts = &column->counts;
        bool is_amount = counts->known > 0 && ra_name_in(column->word, RA_NAMES_ANSWER_DETAIL);
        if (column->role || is_amount)
            continue;
        const RaPartition *values = ra_item_column_parts(table, column);
        bool is_other_task = ra_name_in(column->word, RA_NAMES_TASK_COLUMN);
        g_autoptr(RaPartition) crossed =
            is_other_task ? ra_partition_cross(*answers, values) : NULL;
        if (crossed ? crossed->count > (*answers)->count : explains_repeats(*answers, values)) {
            column->role = RA_ITEM_LABEL;
            ra_partition_refine(answers, values);
        }
    }
}

/* Whether the questions of different passages have the same ids. The passages that are retrieved
 * for one question may differ too, but then no two questions share one. */
static bool ids_restart_in_passages(const RaItemTable *table, const RaPartition *answers)
{
    const RaPartition *passages = ra_item_column_parts(table, table->passage);
    g_autoptr(RaPartition) crossed = ra_partition_cross(answers, passages);
    return crossed->count > answers->count && passages->count < crossed->count;
}

static RaPartition *by_position(guint rows)
{
    RaPartition *partition = ra_partition_new(rows);
    for (guint row = 0; row < rows; row++)
        partition->part_of[row] = row;
    partition->count = rows;
    return partition;
}

static RaPartition *by_task_and_labels(const RaItemTable *table)
{
    RaPartition *groups = ra_partition_new(table->records->len);
    refine_by_role(table, &groups, RA_ITEM_TASK);
    refine_by_role(table, &groups, RA_ITEM_LABEL);
    return groups;
}

void ra_item_rows_group(RaItemTable *table)
{
    guint rows = table->records->len;
    table->groups = by_task_and_labels(table);
    if (!table->id) {
        table->items = by_position(rows);
        return;
    }
    const RaPartition *ids = ra_item_column_parts(table, table->id);
    table->items = ra_partition_cross(table->groups, ids);
    if (table->items->count == rows)
        return;
    g_autoptr(RaPartition) answers = ra_partition_cross(table->groups, ids);
    refine_by_role(table, &answers, RA_ITEM_SAMPLE);
    if (answers->count == rows)
        return;
    table->id_needs_passage = table->passage && ids_restart_in_passages(table, answers);
    if (table->id_needs_passage) {
        refine_by_role(table, &answers, RA_ITEM_PASSAGE);
        refine_by_role(table, &table->items, RA_ITEM_PASSAGE);
    }
    find_labels(table, &answers);
    refine_by_role(table, &table->groups, RA_ITEM_LABEL);
    refine_by_role(table, &table->items, RA_ITEM_LABEL);
}
