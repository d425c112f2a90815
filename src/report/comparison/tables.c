#include "report/comparison/tables.h"

#include "base/number.h"
#include "report/comparison/view/numbers.h"

#include <math.h>
#include <string.h>

enum {
    MAX_TERMINAL_ROWS = 30,
    MAX_TWO_LINE_ROWS = 10, /* in a terminal, where a cell's note takes a line */
    MAX_SYSTEM_COLUMNS = 8,
    COLUMNS_PER_TABLE = 6,
    TERMINAL_WIDTH = 100,
    MAX_TERMINAL_NAME = 32, /* a longer one may have to wrap */
    RANK_WIDTH = 7,
    COLUMN_GAP = 2,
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
                                            assumes_noise(quantity) ? " †" : "");
    ra_add_cell_note(table, g_strstrip(note));
}

/* A space before the row's fields lets a long name wrap. */
static void add_quantity_column(RaPageTable *table, const RaComparedQuantity *quantity,
                                RaDisplay display)
{
    g_autoptr(GString) title = g_string_new(quantity->short_name);
    g_string_replace(title, "[", " [", 1);
    ra_add_column(table, title->str, RESULT_COLUMN);
    add_direction_note(table, quantity, display);
}

static void add_result(RaPageTable *table, const RaComparison *comparison,
                       const RaComparedQuantity *quantity, RaDisplay display, guint system,
                       Note note)
{
    const RaSystemResult *result = &quantity->results[system];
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
    Note note;
    bool is_main; /* it has the leading quantity's ranks, and says what is special about a system */
} Grid;

static void add_grid(const RaHeadline *headline, Grid grid, RaMedium medium, RaBlock *parent)
{
    const RaComparison *comparison = headline->comparison;
    RaPageTable *table = ra_add_table(parent, (RaColumn[]){{"system", RA_RICH}, {0}});
    const RaComparedQuantity *ranked = grid.is_main ? headline->lead : NULL;
    /* With room to spare, a change gets a column and each system a single line. */
    bool splits = grid.is_main && headline->quantities->len <= (medium == RA_FOR_TERMINAL ? 1 : 2);
    g_autofree RaDisplay *displays = g_new(RaDisplay, grid.count);
    for (guint i = 0; i < grid.count; i++) {
        displays[i] = ra_display_of(grid.quantities[i], comparison->system_count);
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

/* The characters that a terminal has for results, beside the names and the ranks. */
static glong terminal_room(const RaComparison *comparison)
{
    glong name = (glong)strlen("recommended");
    for (guint system = 0; system < comparison->system_count; system++)
        name = MAX(name, g_utf8_strlen(comparison->systems[system].name, -1) + 2);
    return TERMINAL_WIDTH - MIN(name, MAX_TERMINAL_NAME) - RANK_WIDTH;
}

static glong terminal_width(const RaComparison *comparison, const RaComparedQuantity *quantity,
                            bool has_title)
{
    RaDisplay display = ra_display_of(quantity, comparison->system_count);
    glong width = 0;
    for (const char *word = quantity->short_name; has_title && *word;) {
        glong length = 1 + (glong)strcspn(word + 1, " [");
        width = MAX(width, MIN(length, RA_MAX_TITLE_WORD));
        word += length;
    }
    for (guint system = 0; system < comparison->system_count; system++) {
        glong value =
            g_utf8_strlen(ra_display_result(display, &quantity->results[system]).text, -1) + 2;
        glong change = g_utf8_strlen(ra_display_change(comparison, quantity, system).text, -1);
        width = MAX(width, MAX(value, change));
    }
    return width + COLUMN_GAP;
}

/* How many of these results one table may hold. */
static guint columns_per_table(const RaComparison *comparison, const GPtrArray *quantities,
                               bool has_titles, RaMedium medium)
{
    if (medium != RA_FOR_TERMINAL)
        return 2 * COLUMNS_PER_TABLE;
    glong total = 0;
    glong widest = 1;
    for (guint i = 0; i < quantities->len; i++) {
        glong width = terminal_width(comparison, quantities->pdata[i], has_titles);
        total += width;
        widest = MAX(widest, width);
    }
    glong room = terminal_room(comparison);
    return (guint)MAX(total <= room ? (glong)quantities->len : room / widest, 1);
}

/* All that the user named and the leading quantity. Then, while they fit, one of each other kind,
 * and then the rest. */
static GPtrArray *terminal_columns(const RaHeadline *headline)
{
    g_autoptr(GPtrArray) kept = g_ptr_array_copy(headline->named, NULL, NULL);
    if (headline->lead && !g_ptr_array_find(kept, headline->lead, NULL))
        g_ptr_array_add(kept, (void *)headline->lead);
    const GPtrArray *all = headline->quantities;
    for (guint i = 0; i < 2 * all->len; i++) {
        const RaComparedQuantity *quantity = all->pdata[i % all->len];
        bool is_new = !g_ptr_array_find(kept, quantity, NULL);
        for (guint j = 0; i < all->len && j < kept->len; j++)
            is_new &=
                ((const RaComparedQuantity *)kept->pdata[j])->info.kind != quantity->info.kind;
        if (!is_new)
            continue;
        g_ptr_array_add(kept, (void *)quantity);
        if (columns_per_table(headline->comparison, kept, true, RA_FOR_TERMINAL) < kept->len)
            g_ptr_array_remove_index(kept, kept->len - 1);
    }
    GPtrArray *columns = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (g_ptr_array_find(kept, all->pdata[i], NULL))
            g_ptr_array_add(columns, all->pdata[i]);
    return columns;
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
                    " † The noise between runs is assumed, and may be wider than an interval.");
    guint hidden = 0;
    for (guint row = 0; row < comparison->system_count; row++)
        hidden += !is_shown(headline, medium, row);
    if (hidden > 0)
        ra_add_text(key, RA_FAINT, " %s not shown.",
                    ra_phrase_count(hidden, "more system is", "more systems are").text);
}

void ra_add_headline_table(const RaHeadline *headline, RaMedium medium, RaBlock *parent)
{
    bool is_terminal = medium == RA_FOR_TERMINAL;
    g_autoptr(GPtrArray) columns =
        is_terminal ? terminal_columns(headline) : g_ptr_array_ref(headline->quantities);
    Grid grid = {.quantities = (const RaComparedQuantity *const *)columns->pdata,
                 .count = columns->len,
                 .note = note_for(headline->comparison, medium),
                 .is_main = true};
    add_grids(headline, grid, columns_per_table(headline->comparison, columns, true, medium),
              medium, parent);
    add_key(headline, medium, parent);
}

void ra_add_sweep_table(const RaHeadline *headline, const RaSweep *sweep, RaMedium medium,
                        RaBlock *parent)
{
    g_autoptr(GPtrArray) columns = g_ptr_array_new();
    for (guint i = 0; i < sweep->steps->len; i++)
        g_ptr_array_add(columns, (void *)ra_sweep_step(sweep, i).quantity);
    const char *unit = ra_display_of(columns->pdata[0], headline->comparison->system_count).unit;
    g_autofree char *title = g_strdup_printf("%s%s%s by %s", sweep->name, unit ? " in " : "",
                                             unit ? unit : "", sweep->setting);
    ra_add_heading(parent, title);
    Grid grid = {.quantities = (const RaComparedQuantity *const *)columns->pdata,
                 .count = columns->len,
                 .steps = &g_array_index(sweep->steps, RaSweepStep, 0),
                 .note = medium == RA_FOR_TERMINAL ? NO_NOTE : CHANGE};
    add_grids(headline, grid, columns_per_table(headline->comparison, columns, false, medium),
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
