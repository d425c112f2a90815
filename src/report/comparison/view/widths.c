#include "report/comparison/view/widths.h"

#include "report/comparison/view/numbers.h"

#include <string.h>

/* In characters. */
enum {
    TERMINAL_WIDTH = 100,
    PAGE_WIDTH = 132,
    MAX_NAME_WIDTH = 32, /* a longer name may have to wrap */
    MARK_WIDTH = 2,
    RANK_WIDTH = 7,
    COLUMN_GAP = 2,
};

/* What is left for results, beside the names and the ranks. */
static glong room_for_results(const RaComparison *comparison, RaMedium medium)
{
    glong name = (glong)strlen("recommended");
    for (guint system = 0; system < comparison->system_count; system++)
        name = MAX(name, g_utf8_strlen(comparison->systems[system].name, -1) + MARK_WIDTH);
    return (medium == RA_FOR_TERMINAL ? TERMINAL_WIDTH : PAGE_WIDTH) - MIN(name, MAX_NAME_WIDTH) -
           RANK_WIDTH;
}

static glong column_width(const RaComparison *comparison, const RaComparedQuantity *quantity,
                          bool has_title)
{
    RaDisplay display = ra_display_of(quantity, comparison->system_count);
    glong width = display.unit ? g_utf8_strlen(display.unit, -1) + MARK_WIDTH + MARK_WIDTH : 0;
    for (const char *word = quantity->short_name; has_title && *word;) {
        glong length = 1 + (glong)strcspn(word + 1, " [");
        width = MAX(width, MIN(length, RA_MAX_TITLE_WORD));
        word += length;
    }
    for (guint system = 0; system < comparison->system_count; system++) {
        glong value =
            g_utf8_strlen(ra_display_result(display, &quantity->results[system]).text, -1);
        glong change = g_utf8_strlen(ra_display_change(comparison, quantity, system).text, -1);
        width = MAX(width, MAX(value + MARK_WIDTH, change));
    }
    return width + COLUMN_GAP;
}

guint ra_columns_per_table(const RaComparison *comparison, const GPtrArray *quantities,
                           bool has_titles, RaMedium medium)
{
    glong total = 0;
    glong widest = 1;
    for (guint i = 0; i < quantities->len; i++) {
        glong width = column_width(comparison, quantities->pdata[i], has_titles);
        total += width;
        widest = MAX(widest, width);
    }
    glong room = room_for_results(comparison, medium);
    return (guint)MAX(total <= room ? (glong)quantities->len : room / widest, 1);
}

/* Each kind gets a column before any gets a second. Memory waits for the others. */
static guint turn_of(const GPtrArray *quantities, guint index)
{
    RaKind kind = ((const RaComparedQuantity *)quantities->pdata[index])->info.kind;
    guint turn = kind == RA_KIND_MEMORY ? 2 : 0;
    for (guint i = 0; i < index; i++)
        turn += ((const RaComparedQuantity *)quantities->pdata[i])->info.kind == kind;
    return turn;
}

GPtrArray *ra_columns_that_fit(const RaHeadline *headline, RaMedium medium)
{
    const GPtrArray *all = headline->quantities;
    g_autofree bool *is_kept = g_new0(bool, all->len);
    glong room = room_for_results(headline->comparison, medium);
    bool has_any = false;
    for (guint i = 0; i < all->len; i++) {
        is_kept[i] = all->pdata[i] == headline->lead ||
                     g_ptr_array_find(headline->named, all->pdata[i], NULL);
        room -= is_kept[i] ? column_width(headline->comparison, all->pdata[i], true) : 0;
        has_any |= is_kept[i];
    }
    for (guint turn = 0; turn < all->len + 2; turn++) {
        for (guint i = 0; i < all->len; i++) {
            if (is_kept[i] || turn_of(all, i) != turn)
                continue;
            glong width = column_width(headline->comparison, all->pdata[i], true);
            is_kept[i] = width <= room || !has_any;
            room -= is_kept[i] ? width : 0;
            has_any = true;
        }
    }
    GPtrArray *columns = g_ptr_array_new();
    for (guint i = 0; i < all->len; i++)
        if (is_kept[i])
            g_ptr_array_add(columns, all->pdata[i]);
    return columns;
}
