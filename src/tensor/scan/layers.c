#include "tensor/scan/layers.h"

#include "base/text.h"
#include "tensor/scan/model/names.h"

#include <string.h>

enum {
    MIN_TENSORS_IN_LAYER = 2,
    MIN_LAYERS = 2, /* for the numbering alone to imply another */
};

/* The tensors whose names are the same up to the layer number, such as "model.layers.". */
typedef struct {
    char *prefix;
    GArray *numbers; /* guint64, one for each tensor; sorted once all are there */
    guint layer_count;
    uint64_t stated; /* the count of layers in the metadata, or 0 */
    uint64_t elements;
    bool has_submodules; /* unlike a list of linear layers, whose activations leave gaps */
} Stack;

static void free_stack(void *data)
{
    Stack *stack = data;
    g_free(stack->prefix);
    g_array_unref(stack->numbers);
    g_free(stack);
}

static bool has_part(const char *name, const char *const *words)
{
    g_auto(GStrv) parts = g_strsplit(name, ".", -1);
    for (char **part = parts; *part; part++)
        if (ra_text_is_one_of(*part, words))
            return true;
    return false;
}

static bool is_stack_prefix(const char *prefix)
{
    static const char *const words[] = {"blk", "layers", "layer", "blocks", "block", "h", NULL};
    g_auto(GStrv) parts = g_strsplit(prefix, ".", -1);
    guint count = g_strv_length(parts); /* the last part is empty */
    return count >= 2 && ra_text_is_one_of(parts[count - 2], words);
}

static int compare_numbers(const void *left, const void *right)
{
    guint64 a = *(const guint64 *)left;
    guint64 b = *(const guint64 *)right;
    return (a > b) - (a < b);
}

static guint64 number_at(const Stack *stack, guint index)
{
    return g_array_index(stack->numbers, guint64, index);
}

static GPtrArray *find_stacks(const RaModel *model)
{
    GPtrArray *stacks = g_ptr_array_new_with_free_func(free_stack);
    g_autoptr(GHashTable) by_prefix = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < model->tensors->len; i++) {
        const RaModelTensor *tensor = model->tensors->pdata[i];
        size_t length = 0;
        const char *digits = ra_name_layer(tensor->name, &length);
        g_autofree char *prefix =
            digits ? g_strndup(tensor->name, (gsize)(digits - tensor->name)) : NULL;
        Stack *stack = prefix ? g_hash_table_lookup(by_prefix, prefix) : NULL;
        if (!stack && (!prefix || !is_stack_prefix(prefix)))
            continue;
        if (!stack) {
            stack = g_new(Stack, 1);
            *stack = (Stack){.prefix = g_steal_pointer(&prefix),
                             .numbers = g_array_new(FALSE, FALSE, sizeof(guint64))};
            g_ptr_array_add(stacks, stack);
            g_hash_table_insert(by_prefix, stack->prefix, stack);
        }
        guint64 number = MIN(g_ascii_strtoull(digits, NULL, 10), G_MAXUINT32);
        g_array_append_val(stack->numbers, number);
        stack->elements += tensor->elements;
        stack->has_submodules |= strchr(digits + length + 1, '.') != NULL;
    }
    for (guint i = 0; i < stacks->len; i++) {
        Stack *stack = stacks->pdata[i];
        g_array_sort(stack->numbers, compare_numbers);
        for (guint j = 0; j < stack->numbers->len; j++)
            stack->layer_count += j == 0 || number_at(stack, j) != number_at(stack, j - 1);
    }
    return stacks;
}

/* An adapter changes only some layers, and so does a file of calibration statistics. */
static bool is_partial_by_design(const RaModel *model)
{
    static const char *const globs[] = {"*lora*",  "*adapter*", "*.ia3_*",
                                        "*.alpha", "*.in_sum2", "*.counts"};
    for (guint i = 0; i < model->tensors->len; i++) {
        const char *name = ((const RaModelTensor *)model->tensors->pdata[i])->name;
        bool is_addition = !ra_name_layer(name, &(size_t){0});
        for (size_t j = 0; j < G_N_ELEMENTS(globs) && !is_addition; j++)
            is_addition = g_pattern_match_simple(globs[j], name);
        /* A full model may have such tensors too, so all must be of this kind. */
        if (!is_addition)
            return false;
    }
    return true;
}

static bool is_decoder(const Stack *stack)
{
    return has_part(stack->prefix, (const char *[]){"dec", "decoder", NULL});
}

static guint64 end_of(const Stack *stack)
{
    return number_at(stack, stack->numbers->len - 1) + 1;
}

/* Gives a stated count to the stack that it is about. GGUF names it. In a checkpoint it is one that
 * has so many layers, or else the largest, since a vision tower is smaller than its language model.
 */
static void assign_count(const RaModel *model, const GPtrArray *stacks, uint64_t count,
                         bool wants_decoder)
{
    static const char *const gguf_prefixes[] = {"blk.", "enc.blk.", "dec.blk.", NULL};
    bool has_two_counts = model->layer_count.decoder > 0;
    Stack *best = NULL;
    for (guint i = 0; i < stacks->len && count > 0; i++) {
        Stack *stack = stacks->pdata[i];
        if ((has_two_counts && is_decoder(stack) != wants_decoder) ||
            (model->format == RA_MODEL_GGUF && !g_strv_contains(gguf_prefixes, stack->prefix)))
            continue;
        bool fits = end_of(stack) == count;
        bool best_fits = best && end_of(best) == count;
        if (!best || (fits == best_fits ? stack->elements > best->elements : fits))
            best = stack;
    }
    if (best)
        best->stated = count;
}

static void report(RaModel *model, const Stack *stack, guint64 first, guint64 end)
{
    guint64 stated = stack->stated;
    /* A draft model or one stage of a pipeline has a few layers, and the whole model's metadata. */
    bool is_fault = stated > 0 && 2 * (guint64)stack->layer_count >= stated;
    g_autofree char *name = g_strdup_printf("%s%" G_GUINT64_FORMAT, stack->prefix, first);
    g_autofree char *last =
        end - first > 1 ? g_strdup_printf("%s%" G_GUINT64_FORMAT, stack->prefix, end - 1) : NULL;
    ra_model_report_file(model, model->path,
                         is_fault ? RA_FINDING_SCAN_MISSING_LAYER
                                  : RA_FINDING_SCAN_MAYBE_MISSING_LAYER,
                         RA_ARGS(ra_arg_text("first_layer", name), ra_arg_text("last_layer", last),
                                 ra_arg_positive_count("stated", stated)));
}

static void check_stack(RaModel *model, const Stack *stack)
{
    guint64 stated = stack->stated;
    bool is_regular = stack->has_submodules && stack->layer_count >= MIN_LAYERS &&
                      stack->numbers->len >= MIN_TENSORS_IN_LAYER * stack->layer_count;
    if (stated == 0 && !is_regular)
        return;
    if (stated > 0 && number_at(stack, 0) >= stated)
        return; /* a file of only the layers for multi-token prediction, which follow the others */
    /* A part of a model may start at any layer, but rarely at the second. */
    guint64 expected = stated > 0 || number_at(stack, 0) == 1 ? 0 : number_at(stack, 0);
    guint64 end = stated > 0 ? stated : end_of(stack);
    for (guint i = 0; i <= stack->numbers->len && expected < end; i++) {
        guint64 number = i < stack->numbers->len ? MIN(number_at(stack, i), end) : end;
        if (number > expected)
            report(model, stack, expected, number);
        expected = number + 1;
    }
}

static bool has_any_layer(const RaModel *model)
{
    for (guint i = 0; i < model->tensors->len; i++)
        if (strpbrk(((const RaModelTensor *)model->tensors->pdata[i])->name, G_CSET_DIGITS))
            return true;
    return false;
}

void ra_scan_check_layers(RaModel *model)
{
    RaLayerCount count = model->layer_count;
    if (count.main > 0 && model->tensors->len > 0 && !has_any_layer(model))
        ra_model_report_file(model, model->path, RA_FINDING_SCAN_NO_LAYERS,
                             RA_ARGS(ra_arg_count("stated", count.main)));
    if (count.may_skip_layers || is_partial_by_design(model))
        return;
    g_autoptr(GPtrArray) stacks = find_stacks(model);
    assign_count(model, stacks, count.main, false);
    assign_count(model, stacks, count.decoder, true);
    for (guint i = 0; i < stacks->len; i++)
        check_stack(model, stacks->pdata[i]);
}
