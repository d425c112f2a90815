#include "report/pages/import.h"

#include "base/number.h"
#include "base/text.h"
#include "record/names/infer_kind.h"
#include "report/pages/import_reading.h"

#include <math.h>

enum {
    MAX_LINES = 24,  /* of quantities, context and failures, so that one file fits in 40 lines */
    NAME_WIDTH = 40, /* about where a name wraps in a terminal of 100 columns */
    MAX_NAME_CHARACTERS = 5 * NAME_WIDTH,
    MAX_FAILURES = 4,
    MIN_FIELDS = 8, /* context rows that are shown however many quantities there are */
    MAX_FIELD_CHARACTERS = 50,
    MAX_REASON_CHARACTERS = 400,
    VALUE_DIGITS = 7,
};

/* "Quantities (3)", or "Quantities (18 of 1,200)" if some are left out. */
static void add_section_heading(RaBlock *page, const char *title, guint shown, guint total)
{
    RaBlock *heading = ra_add_block(page, RA_BLOCK_HEADING);
    ra_add_text(heading, RA_PLAIN, "%s (", title);
    if (shown < total)
        ra_add_text(heading, RA_PLAIN, "%u of ", shown);
    ra_add_text(heading, RA_PLAIN, "%s)", ra_number_count(total).text);
}

static void add_title(RaBlock *page, const RaRun *run)
{
    RaBlock *title = ra_add_block(page, RA_BLOCK_TITLE);
    ra_add_text(title, RA_PLAIN, "Run ");
    ra_add_excerpt(title, run->id);
    if (run->started_at) {
        ra_add_text(title, RA_PLAIN, ", started ");
        ra_add_excerpt(title, run->started_at);
    }
    if (run->status) {
        g_autofree char *status = ra_text_shorten(run->status, MAX_FIELD_CHARACTERS);
        ra_add_text(title, RA_PLAIN, ", status ");
        ra_add_text(title, ra_run_has_failed_status(run) ? RA_BAD : RA_PLAIN, "%s", status);
    }
}

static void add_value_cell(RaPageTable *table, const RaQuantity *quantity)
{
    if (!ra_quantity_is_finite(quantity))
        ra_add_styled_cell(table, RA_BAD, "not finite");
    else if (quantity->value == floor(quantity->value))
        ra_add_cell(table, ra_number_exact(quantity->value).text);
    else
        ra_add_cell(table, ra_number_exact(ra_number_round(quantity->value, VALUE_DIGITS)).text);
}

static char *display_name(const RaQuantity *quantity, const RaNaming *naming)
{
    g_autofree char *name = ra_key_name(&quantity->key, naming);
    return ra_text_shorten(name, MAX_NAME_CHARACTERS);
}

/* "higher (name)". `word` is NULL if the kind or direction is unknown. */
static void add_sourced_cell(RaPageTable *table, const char *word, RaInfoSource source)
{
    if (!word)
        ra_add_styled_cell(table, RA_WARNING,
                           source == RA_FROM_CONFLICT ? "unknown (conflict)" : "unknown");
    else if (source == RA_FROM_NOWHERE)
        ra_add_cell(table, word);
    else
        ra_add_cell_printf(table, "%s (%s)", word, ra_info_source_words[source]);
}

static void add_quantity_row(RaPageTable *table, const RaQuantity *quantity, const RaNaming *naming)
{
    g_autofree char *name = display_name(quantity, naming);
    RaQuantityInfo info = ra_infer_info(quantity->key.path, quantity->info);
    ra_add_cell(table, name);
    add_value_cell(table, quantity);
    ra_add_cell(table, info.unit ? info.unit : "");
    add_sourced_cell(table, info.kind ? ra_kind_words[info.kind] : NULL, info.kind_source);
    add_sourced_cell(table, info.better ? ra_better_words[info.better] : NULL, info.better_source);
    ra_add_cell(table, ra_number_count(MAX(ra_quantity_launch_count(quantity), 1)).text);
}

/* The order in which quantities get room. A long list must not hide a value that is not finite, and
 * the many rows of one metric must not hide how the other metrics were read. */
typedef enum { NOT_FINITE, FIRST_OF_ITS_METRIC, FURTHER_ROW } Priority;

/* Marks in `is_shown` the quantities that fit in `*lines`, and reduces that by what they take. */
static void select_quantities(const RaRun *run, const RaNaming *naming, guint *lines,
                              bool *is_shown)
{
    g_autoptr(GHashTable) metrics = g_hash_table_new(g_str_hash, g_str_equal);
    for (Priority priority = NOT_FINITE; priority <= FURTHER_ROW; priority++) {
        for (guint i = 0; i < run->quantities->len; i++) {
            const RaQuantity *quantity = run->quantities->pdata[i];
            if (is_shown[i] || (priority == NOT_FINITE && ra_quantity_is_finite(quantity)) ||
                (priority == FIRST_OF_ITS_METRIC &&
                 !g_hash_table_add(metrics, (char *)quantity->base_name)))
                continue;
            g_autofree char *name = display_name(quantity, naming);
            guint height = 1 + (guint)g_utf8_strlen(name, -1) / NAME_WIDTH;
            if (height > *lines)
                return;
            *lines -= height;
            is_shown[i] = true;
        }
    }
}

/* Uses at most `lines` lines for rows, and returns how many are left. */
static guint add_quantities(RaBlock *page, const RaRun *run, guint lines)
{
    static const RaColumn columns[] = {
        {"Name", RA_LEFT},
        {"Value", RA_RIGHT},
        {"Unit", RA_LEFT},
        {"Kind", RA_LEFT},
        {"Better", RA_LEFT},
        {"Launches", RA_RIGHT | RA_OPTIONAL},
        {0},
    };
    if (run->quantities->len == 0 && run->answers->len > 0)
        return lines;
    g_autoptr(RaNaming) naming = ra_naming_for_runs(&run, 1);
    g_autofree bool *is_shown = g_new0(bool, run->quantities->len);
    select_quantities(run, naming, &lines, is_shown);
    g_autoptr(GPtrArray) shown = g_ptr_array_new();
    for (guint i = 0; i < run->quantities->len; i++)
        if (is_shown[i])
            g_ptr_array_add(shown, run->quantities->pdata[i]);
    add_section_heading(page, "Quantities", shown->len, run->quantities->len);
    RaPageTable *table = shown->len > 0 ? ra_add_table(page, columns) : NULL;
    for (guint i = 0; i < shown->len; i++)
        add_quantity_row(table, shown->pdata[i], naming);
    return lines;
}

static void add_context(RaBlock *page, const RaRun *run, guint shown)
{
    static const RaColumn columns[] = {
        {"Field", RA_LEFT}, {"Value", RA_LEFT}, {"Role", RA_OPTIONAL}, {0}};
    /* The roles that can make runs incomparable go first. */
    static const RaRole order[] = {RA_ROLE_MODEL,     RA_ROLE_WORKLOAD, RA_ROLE_SEED,
                                   RA_ROLE_MACHINE,   RA_ROLE_SOFTWARE, RA_ROLE_SETTING,
                                   RA_ROLE_INCIDENTAL};
    add_section_heading(page, "Context", shown, (guint)g_tree_nnodes(run->context));
    RaPageTable *table = ra_add_table(page, columns);
    guint added = 0;
    for (size_t i = 0; i < G_N_ELEMENTS(order); i++) {
        for (GTreeNode *node = g_tree_node_first(run->context); node && added < shown;
             node = g_tree_node_next(node)) {
            const RaField *field = g_tree_node_value(node);
            if (ra_context_role(field->key) != order[i])
                continue;
            g_autofree char *value = ra_text_shorten(field->value, MAX_FIELD_CHARACTERS);
            ra_add_cell(table, field->key);
            ra_add_cell(table, value);
            ra_add_cell(table, ra_role_words[order[i]]);
            added++;
        }
    }
}

static void add_failures(RaBlock *page, const RaRun *run, guint shown)
{
    add_section_heading(page, "Failures", shown, run->failures->len);
    for (guint i = 0; i < shown; i++) {
        RaFailure failure = g_array_index(run->failures, RaFailure, i);
        g_autofree char *reason = ra_text_shorten(failure.reason, MAX_REASON_CHARACTERS);
        RaBlock *item = ra_add_block(page, RA_BLOCK_ITEM);
        if (failure.measurement) {
            ra_add_excerpt(item, failure.measurement);
            ra_add_text(item, RA_PLAIN, ": ");
        }
        ra_add_text(item, RA_BAD, "%s", reason);
    }
}

static void add_footer(RaBlock *page)
{
    RaBlock *footer = ra_add_paragraph(page, "The source of a kind or direction is in brackets. ");
    ra_add_text(footer, RA_CODE, "--better GLOB=higher|lower");
    ra_add_text(footer, RA_PLAIN, " sets a direction, ");
    ra_add_text(footer, RA_CODE, "--only GLOB");
    ra_add_text(footer, RA_PLAIN, " picks quantities, ");
    ra_add_text(footer, RA_CODE, "--format json");
    ra_add_text(footer, RA_PLAIN, " prints the whole record, and ");
    ra_add_text(footer, RA_CODE, "-o FILE");
    ra_add_text(footer, RA_PLAIN, " saves it.");
}

RaBlock *ra_import_page(const RaRun *run)
{
    guint fields = (guint)g_tree_nnodes(run->context);
    guint failures = MIN(run->failures->len, MAX_FAILURES);
    guint context_lines = MIN(fields, MIN_FIELDS);

    RaBlock *page = ra_document_new("reproaudit import");
    add_title(page, run);
    ra_import_add_files(page, run);
    ra_import_add_columns(page, run);
    context_lines += add_quantities(page, run, MAX_LINES - failures - context_lines);
    if (fields > 0)
        add_context(page, run, MIN(fields, context_lines));
    if (failures > 0)
        add_failures(page, run, failures);
    ra_import_add_notes(page, run);
    add_footer(page);
    return page;
}
