#include "report/comparison/tables.h"

#include "base/number.h"
#include "report/comparison/view/numbers.h"
#include "report/comparison/view/widths.h"

#include <math.h>
#include <string.h>

enum {
    MAX_TERMINAL_ROWS = 30,
    MAX_TWO_LINE_ROWS = 10, /* in a terminal, where a cell's note takes a line */
    MAX_SYSTEM_COLUMNS = 8,
    COLUMNS_PER_TABLE = 6,
};

#define RESULT_COLUMN (RA_RIGHT | RA_RICH)

typedef enum { NO_NOTE, CHANGE, CHANGE_AND_RANK } Note;

static void append_part(GString *text, const char *part)
{
    if (*part)
        g_string_append_printf(text, "%s%s", text->len > 0 ? ", " : "", part);
}

static bool assumes_noise(const RaComparedQuantity *quantity)
{
    return quantity->basis == RA_BY_ASSUMED_NOISE && quantity->info.better != RA_BETTER_UNKNOWN;
}

static void add_direction_note(RaPageTable *table, const RaComparedQuantity *quantity,
                               RaDisplay display)
{
    RaBetter better = quantity->info.better;
    const char *arrow = better == RA_BETTER_HIGHER ? "↑" : better == RA_BETTER_LOWER ? "↓" : "";
    g_autofree char *note = g_strdup_printf("%s %s%s", display.unit ? display.unit : "", arrow,
                                            assumes_noise(quantity) ? " *" : "");
    ra_add_cell_note(table, g_strstrip(note));
}

/* Spaces before the row's fields, and before the last key of a long path, let a name wrap. */
static void add_quantity_column(RaPageTable *table, const RaComparedQuantity *quantity,
                                RaDisplay display)
{
    g_autoptr(GString) title = g_string_new(quantity->short_name);
    size_t path_length = strcspn(title->str, "[ ");
    const char *dot = g_strrstr_len(title->str, (gssize)path_length, ".");
    if (dot && path_length > RA_MAX_TITLE_WORD)
        g_string_insert_c(title, dot + 1 - title->str, ' ');
    g_string_replace(title, "[", " [", 1);
    ra_add_column(table, title->str, RESULT_COLUMN);
    add_direction_note(table, quantity, display);
}

static bool are_all_best(const RaComparison *comparison, const RaComparedQuantity *quantity)
{
    for (guint system = 0; system < comparison->system_count; system++)
        if (!quantity->results[system].is_best)
            return false;
    return true;
}

static void add_result(RaPageTable *table, const RaComparison *comparison,
                       const RaComparedQuantity *quantity, RaDisplay display, guint system,
                       Note note)
{
    const RaSystemResult *result = &quantity->results[system];
    if (are_all_best(comparison, quantity)) {
        ra_add_cell(table, ra_display_result(display, result).text);
        return;
    }
    const char *mark = result->is_best ? "★ " : result->ties_with_best ? "☆ " : "";
    RaStyle style = isnan(result->value) ? RA_FAINT : result->is_best ? RA_STRONG : RA_PLAIN;
    ra_add_styled_cell(table, style,
                       ra_phrase("%s%s", mark, ra_display_result(display, result).text).text);
    g_autoptr(GString) text = g_string_new(NULL);
    if (note != NO_NOTE)
        append_part(text, ra_display_change(comparison, quantity, system).text);
    if (note == CHANGE_AND_RANK && result->rank.best > 0)
        append_part(text, ra_phrase("rank %s", ra_display_rank(result).text).text);
    ra_add_cell_note(table, text->str);
}

/* A mark that every system has, or that repeats the only ranking, would say nothing. */
static bool shows_frontier(const RaComparison *comparison)
{
    guint ranked = 0;
    for (guint i = 0; i < comparison->quantities->len; i++)
        ranked += ((const RaComparedQuantity *)comparison->quantities->pdata[i])->info.better !=
                  RA_BETTER_UNKNOWN;
    for (guint system = 0; ranked >= 2 && system < comparison->system_count; system++)
        if (!comparison->systems[system].is_on_frontier)
            return true;
    return false;
}

static void add_system(RaPageTable *table, const RaComparison *comparison, guint index,
                       bool marks_frontier)
{
    const RaSystem *system = &comparison->systems[index];
    g_autofree char *name =
        g_strconcat(system->name, marks_frontier && system->is_on_frontier ? " ◆" : "", NULL);
    ra_add_styled_cell(table, system == comparison->choice ? RA_GOOD : RA_PLAIN, name);
    g_autoptr(GString) note = g_string_new(index == comparison->baseline ? "baseline" : "");
    append_part(note, system == comparison->choice ? "recommended" : "");
    if (system->failed.requirement) {
        append_part(note, isnan(system->failed.quantity->results[index].value) ? "no value for "
                                                                               : "fails ");
        g_string_append(note, system->failed.requirement->text);
    }
    ra_add_cell_note(table, note->str);
}

static bool is_shown(const RaHeadline *headline, RaMedium medium, guint row)
{
    const RaComparison *comparison = headline->comparison;
    guint system = headline->order[row];
    return medium != RA_FOR_TERMINAL || row < MAX_TERMINAL_ROWS || system == comparison->baseline ||
           &comparison->systems[system] == comparison->choice;
}

/* One table of systems by quantities. */
typedef struct {
    const RaComparedQuantity *const *quantities;
    guint count;
    const RaSweepStep *steps; /* if set, their settings are the titles */
    RaDisplay step_display;   /* the first step's */
    Note note;
    bool is_main; /* it has the leading quantity's ranks, and says what is special about a system */
} Grid;

/* The steps of a sweep share a unit, and as far as they can their decimals. */
static RaDisplay *displays_of(Grid grid, guint system_count)
{
    RaDisplay *displays = g_new(RaDisplay, grid.count);
    int fewest = G_MAXINT;
    for (guint i = 0; i < grid.count; i++) {
        displays[i] = ra_display_of(grid.quantities[i], system_count);
        if (grid.steps && displays[i].scale != grid.step_display.scale)
            displays[i] = (RaDisplay){grid.step_display.scale, grid.step_display.unit,
                                      grid.step_display.decimals, displays[i].has_skewed_interval};
        fewest = MIN(fewest, displays[i].decimals);
    }
    for (guint i = 0; grid.steps && i < grid.count; i++)
        displays[i].decimals = MAX(fewest, displays[i].decimals - 2);
    return displays;
}

static void add_grid(const RaHeadline *headline, Grid grid, RaMedium medium, RaBlock *parent)
{
    const RaComparison *comparison = headline->comparison;
    RaPageTable *table = ra_add_table(parent, (RaColumn[]){{"system", RA_RICH}, {0}});
    const RaComparedQuantity *ranked = grid.is_main ? headline->lead : NULL;
    /* With room to spare, a change gets a column and each system a single line. */
    bool splits = grid.is_main && headline->quantities->len <= (medium == RA_FOR_TERMINAL ? 1 : 2);
    g_autofree RaDisplay *displays = displays_of(grid, comparison->system_count);
    for (guint i = 0; i < grid.count; i++) {
        if (grid.steps)
            ra_add_column(table, ra_number_exact(grid.steps[i].setting).text, RESULT_COLUMN);
        else
            add_quantity_column(table, grid.quantities[i], displays[i]);
        if (splits)
            ra_add_column(table, "change", RESULT_COLUMN);
        if (grid.quantities[i] == ranked)
            ra_add_column(table, "rank", RESULT_COLUMN);
    }
    bool marks_frontier = grid.is_main && shows_frontier(comparison);
    for (guint row = 0; row < comparison->system_count; row++) {
        guint system = headline->order[row];
        if (!is_shown(headline, medium, row))
            continue;
        if (grid.is_main)
            add_system(table, comparison, system, marks_frontier);
        else
            ra_add_cell(table, comparison->systems[system].name);
        for (guint i = 0; i < grid.count; i++) {
            const RaComparedQuantity *quantity = grid.quantities[i];
            add_result(table, comparison, quantity, displays[i], system,
                       splits ? NO_NOTE : grid.note);
            if (splits)
                ra_add_cell(table, ra_display_change(comparison, quantity, system).text);
            if (quantity == ranked)
                ra_add_cell(table, ra_display_rank(&quantity->results[system]).text);
        }
    }
}

/* Splits a grid into tables of equal size, with at most `max_columns` results each. */
static void add_grids(const RaHeadline *headline, Grid all, guint max_columns, RaMedium medium,
                      RaBlock *parent)
{
    for (guint tables = (all.count + max_columns - 1) / max_columns; tables > 0; tables--) {
        Grid part = all;
        part.count = (all.count + tables - 1) / tables;
        add_grid(headline, part, medium, parent);
        all.quantities += part.count;
        all.steps = all.steps ? all.steps + part.count : NULL;
        all.count -= part.count;
    }
}

static Note note_for(const RaComparison *comparison, RaMedium medium)
{
    return medium == RA_FOR_TERMINAL && comparison->system_count > MAX_TWO_LINE_ROWS ? NO_NOTE
                                                                                     : CHANGE;
}

static void add_key(const RaHeadline *headline, RaMedium medium, RaBlock *parent)
{
    const RaComparison *comparison = headline->comparison;
    RaBlock *key = ra_add_block(parent, RA_BLOCK_PARAGRAPH);
    ra_add_text(key, RA_FAINT, "★ best, ☆ not told apart from the best. ");
    if (shows_frontier(comparison))
        ra_add_text(key, RA_FAINT,
                    "◆ on the frontier: no other system is as good in every quantity. ");
    ra_add_text(key, RA_FAINT,
                "Arrows point to better. Intervals are 95%%, and changes are from %s.",
                comparison->systems[comparison->baseline].name);
    bool is_assumed = false;
    for (guint i = 0; i < comparison->quantities->len; i++)
        is_assumed |= assumes_noise(comparison->quantities->pdata[i]);
    if (is_assumed)
        ra_add_text(key, RA_FAINT,
                    " In a column with *, the noise between runs is assumed, and may be wider than "
                    "an interval.");
    guint hidden = 0;
    for (guint row = 0; row < comparison->system_count; row++)
        hidden += !is_shown(headline, medium, row);
    if (hidden > 0)
        ra_add_text(key, RA_FAINT, " %s not shown.",
                    ra_phrase_count(hidden, "more system is", "more systems are").text);
}

void ra_add_headline_table(const RaHeadline *headline, RaMedium medium, RaBlock *parent)
{
    g_autoptr(GPtrArray) columns = ra_columns_that_fit(headline, medium);
    Grid grid = {.quantities = (const RaComparedQuantity *const *)columns->pdata,
                 .count = columns->len,
                 .note = note_for(headline->comparison, medium),
                 .is_main = true};
    add_grids(headline, grid, ra_columns_per_table(headline->comparison, columns, true, medium),
              medium, parent);
    add_key(headline, medium, parent);
}

void ra_add_sweep_table(const RaHeadline *headline, const RaSweep *sweep, RaMedium medium,
                        RaBlock *parent)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (guint i = 0; i < sweep->steps->len; i++)
        g_ptr_array_add(columns, (void *)ra_sweep_step(sweep, i).quantity);
    RaDisplay display = ra_display_of(columns->pdata[0], headline->comparison->system_count);
    const char *unit = display.unit;
    g_autofree char *title = g_strdup_printf("%s%s%s by %s", sweep->name, unit ? " in " : "",
                                             unit ? unit : "", sweep->setting);
    ra_add_heading(parent, title);
    Grid grid = {.quantities = (const RaComparedQuantity *const *)columns->pdata,
                 .count = columns->len,
                 .steps = &g_array_index(sweep->steps, RaSweepStep, 0),
                 .step_display = display,
                 .note = medium == RA_FOR_TERMINAL ? NO_NOTE : CHANGE};
    add_grids(headline, grid, ra_columns_per_table(headline->comparison, columns, false, medium),
              medium, parent);
}

static void add_systems_as_columns(const RaHeadline *headline, RaBlock *parent)
{
    const RaComparison *comparison = headline->comparison;
    RaPageTable *table = ra_add_table(parent, (RaColumn[]){{"quantity", RA_RICH}, {0}});
    for (guint i = 0; i < comparison->system_count; i++)
        ra_add_column(table, comparison->systems[headline->order[i]].name, RESULT_COLUMN);
    for (guint row = 0; row < comparison->quantities->len; row++) {
        const RaComparedQuantity *quantity = comparison->quantities->pdata[row];
        RaDisplay display = ra_display_of(quantity, comparison->system_count);
        ra_add_cell(table, quantity->short_name);
        add_direction_note(table, quantity, display);
        for (guint i = 0; i < comparison->system_count; i++)
            add_result(table, comparison, quantity, display, headline->order[i], CHANGE_AND_RANK);
    }
}

void ra_add_all_quantities(const RaHeadline *headline, RaBlock *parent)
{
    const RaComparison *comparison = headline->comparison;
    const GPtrArray *all = comparison->quantities;
    if (all->len == 1)
        return;
    RaBlock *details = ra_add_block(parent, RA_BLOCK_DETAILS);
    ra_add_text(details, RA_PLAIN, "All %s quantities, with ranks", ra_number_count(all->len).text);
    Grid grid = {.quantities = (const RaComparedQuantity *const *)all->pdata,
                 .count = all->len,
                 .note = CHANGE_AND_RANK};
    if (comparison->system_count <= MAX_SYSTEM_COLUMNS)
        add_systems_as_columns(headline, details);
    else
        add_grids(headline, grid, COLUMNS_PER_TABLE, RA_FOR_HTML, details);
}
