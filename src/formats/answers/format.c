#include "formats/answers/format.h"

#include "formats/answers/table.h"
#include "formats/items/items.h"

/* The layout, if the file is one for this reader. Other tables are read for their quantities, and
 * give their answers on the way. */
static RaAnswerLayout *find_layout(const RaSource *source)
{
    g_autoptr(GArray) head = ra_source_head(source);
    const RaReadOptions *options = ra_source_options(source);
    g_autoptr(RaAnswerLayout) layout = ra_answer_layout_find(head, false, options->items.id);
    /* One object with an id and some text may be any program's report. */
    bool is_one_object = cJSON_IsObject(ra_source_document(source));
    if (!layout ||
        (!layout->holds_replies &&
         (layout->has_results || (is_one_object && !layout->prompt && !layout->text->has_prose))))
        return NULL;
    return g_steal_pointer(&layout);
}

static bool recognises(const RaSource *source)
{
    g_autoptr(RaAnswerLayout) layout = find_layout(source);
    return layout != NULL;
}

typedef struct {
    const RaAnswerLayout *layout;
    RaAnswerTable *table;
    GArray *outcomes; /* RaLocatedValue, owned: the rows without their replies; or NULL */
} Reader;

static void clear_row(void *row)
{
    cJSON_Delete(((RaLocatedValue *)row)->value);
}

static void keep_outcomes(const Reader *reader, const cJSON *record)
{
    RaLocatedValue row = {.value = cJSON_CreateObject(), .index = reader->outcomes->len};
    const RaAnswerLayout *layout = reader->layout;
    for (const cJSON *cell = record->child; cell; cell = cell->next) {
        bool is_bulk =
            g_str_equal(cell->string, layout->text->key) ||
            (layout->request && g_str_equal(cell->string, layout->request->key)) ||
            (layout->id && layout->prompt && g_str_equal(cell->string, layout->prompt->key));
        /* The reader of items takes a column of answers as a sign that the rows are questions. */
        cJSON_AddItemToObject(row.value, cell->string,
                              is_bulk ? cJSON_CreateStringReference("text")
                                      : cJSON_Duplicate(cell, true));
    }
    g_array_append_val(reader->outcomes, row);
}

static bool read_row(const cJSON *record, void *data, GError **error)
{
    const Reader *reader = data;
    const cJSON *result =
        reader->layout->holds_replies ? NULL : ra_answer_layout_new_result(reader->layout, record);
    if (result)
        return ra_fail(
            error,
            "\"%.100s\" may be a result, but the first lines have no such member. Add it "
            "to the first line, or remove it",
            result->string);
    ra_answer_table_add(reader->table, record);
    if (reader->outcomes)
        keep_outcomes(reader, record);
    return true;
}

/* Beside a reply, only an outcome is a result. One request's time is not worth judging. */
static bool read_outcomes(const RaSource *source, const GArray *rows, RaRun *run, GError **error)
{
    const RaReadOptions *options = ra_source_options(source);
    const RaItemsTarget target = {.rows = {run, "", NULL, options->keys},
                                  .path = (const char *[]){NULL},
                                  .options = options->items,
                                  .holds_answers = true};
    guint note_count = run->notes->len;
    RaItemsReading items;
    if (!ra_items_read(&target, rows, false, &items, error))
        return false;
    if (!items.is_read) /* a note would say that each row is judged */
        g_ptr_array_set_size(run->notes, (gint)note_count);
    for (guint i = 0; i < run->answers->len; i++)
        g_array_index(run->answers, RaAnswer, i).is_scored = items.is_graded;
    return true;
}

static bool read_answers(RaSource *source, RaRun *run, GError **error)
{
    g_autoptr(RaAnswerLayout) layout = find_layout(source);
    g_autoptr(RaAnswerTable) table =
        ra_answer_table_new((RaAnswerTarget){.run = run, .layout = layout});
    g_autoptr(GArray) outcomes = g_array_new(FALSE, FALSE, sizeof(RaLocatedValue));
    g_array_set_clear_func(outcomes, clear_row);
    Reader reader = {layout, table, layout->has_results ? outcomes : NULL};
    if (!ra_source_each(source, read_row, &reader, error) ||
        !read_outcomes(source, outcomes, run, error))
        return false;
    ra_answer_table_finish(table);
    return true;
}

const RaFormat ra_format_answers = {"generated answers", recognises, read_answers};
