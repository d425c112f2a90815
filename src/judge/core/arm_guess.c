#include "judge/core/arm_guess.h"

#include "record/names/vocabulary.h"

#include <string.h>

static bool is_boundary(char character)
{
    return character == '\0' || strchr("_.[]=,", character);
}

/* Moves `slot` to the last of `words` in `name`, if that ends later than the slot does now. */
static bool find_later_word(const char *name, const char *const *words, RaArmSlot *slot)
{
    size_t previous_end = slot->end;
    for (; *words; words++) {
        for (const char *at = name; (at = strstr(at, *words)); at++) {
            size_t start = (size_t)(at - name);
            size_t end = start + strlen(*words);
            if ((start == 0 || is_boundary(at[-1])) && is_boundary(name[end]) && end > slot->end)
                *slot = (RaArmSlot){start, end};
        }
    }
    return slot->end > previous_end;
}

RaDerivation ra_guess_derivation(const char *name, RaArmSlot *slot)
{
    *slot = (RaArmSlot){0};
    bool has_delta = find_later_word(name, ra_name_list_words(RA_NAMES_DELTA), slot);
    bool has_later_ratio = find_later_word(name, ra_name_list_words(RA_NAMES_RATIO), slot);
    return has_later_ratio ? RA_RATIO : has_delta ? RA_DELTA : RA_ORDINARY;
}

struct RaArmFinder {
    /* The text before a slot, to a table from the text after it to the list of quantities. */
    GHashTable *by_prefix;
};

RaArmFinder *ra_arm_finder_new(void)
{
    RaArmFinder *finder = g_new(RaArmFinder, 1);
    finder->by_prefix =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_hash_table_unref);
    return finder;
}

void ra_arm_finder_free(RaArmFinder *finder)
{
    g_hash_table_unref(finder->by_prefix);
    g_free(finder);
}

GPtrArray *ra_arm_finder_add_slot(RaArmFinder *finder, const char *name, RaArmSlot slot)
{
    g_autofree char *prefix = g_strndup(name, slot.start);
    GHashTable *by_suffix = g_hash_table_lookup(finder->by_prefix, prefix);
    if (!by_suffix) {
        by_suffix =
            g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
        g_hash_table_insert(finder->by_prefix, g_steal_pointer(&prefix), by_suffix);
    }
    const char *suffix = name + slot.end;
    if (!g_hash_table_contains(by_suffix, suffix))
        g_hash_table_insert(by_suffix, (char *)suffix, g_ptr_array_new());
    return g_ptr_array_ref(g_hash_table_lookup(by_suffix, suffix));
}

/* Tries every run of whole words in the name as the arm. */
void ra_arm_finder_offer(RaArmFinder *finder, RaAlignedQuantity *quantity)
{
    g_autoptr(GString) prefix = g_string_new(NULL);
    for (const char *start = quantity->name; *start; g_string_append_c(prefix, *start++)) {
        bool starts_word = start == quantity->name || is_boundary(start[-1]);
        GHashTable *by_suffix =
            starts_word ? g_hash_table_lookup(finder->by_prefix, prefix->str) : NULL;
        for (const char *last = start; by_suffix && *last; last++) {
            GPtrArray *matches =
                is_boundary(last[1]) ? g_hash_table_lookup(by_suffix, last + 1) : NULL;
            if (matches)
                g_ptr_array_add(matches, quantity);
        }
    }
}

char *ra_guess_arm_label(const char *name, const char *other, size_t start)
{
    for (size_t i = start; name[i] && name[i] == other[i]; i++)
        if (is_boundary(name[i]))
            start = i + 1;
    size_t end = strlen(name);
    for (size_t i = end, j = strlen(other);
         i > start + 1 && j > start + 1 && name[--i] == other[--j];)
        if (is_boundary(name[i]))
            end = i;
    return g_strndup(name + start, end - start);
}
