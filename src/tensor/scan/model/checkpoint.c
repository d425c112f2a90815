#include "tensor/scan/model/checkpoint.h"

#include "tensor/scan/model/names.h"

#include <string.h>

enum { ADDS_ONE = 1, PAIRS_ROWS = 2 };

/* The architectures of whose converters we know every change to the tensors listed below. */
static const struct {
    const char *name;
    unsigned changes;
} architectures[] = {
    {"llama", PAIRS_ROWS},
    {"smollm3", PAIRS_ROWS},
    {"granite", PAIRS_ROWS},
    {"olmo", PAIRS_ROWS},
    {"gemma", ADDS_ONE},
    {"gemma2", ADDS_ONE},
    {"gemma3", ADDS_ONE},
    {"nemotron", ADDS_ONE},
    {"qwen2", 0},
    {"qwen2moe", 0},
    {"qwen3", 0},
    {"qwen3moe", 0},
    {"olmo2", 0},
    {"olmoe", 0},
    {"phi2", 0},
    {"phi3", 0},
    {"gpt2", 0},
    {"gptneox", 0},
    {"bert", 0},
};

/* A GGUF name without its layer and its last word, and the checkpoint's names for the same, the
 * most telling first. One that ends in a last word holds for that word only: the matrices beside
 * those biases are transposed or regrouped. */
typedef struct {
    const char *gguf;
    const char *sources[8];
} Role;

static const Role in_layers[] = {
    {"attn_norm", {"input_layernorm", "ln_1", "attention_norm", "operator_norm"}},
    {"ffn_norm",
     {"pre_feedforward_layernorm", "pre_mlp_layernorm", "post_attention_layernorm", "ln_2",
      "ffn_norm"}},
    {"post_attention_norm", {"post_self_attn_layernorm", "post_attention_layernorm"}},
    {"post_ffw_norm", {"post_feedforward_layernorm", "post_mlp_layernorm"}},
    {"attn_q_norm", {"self_attn.q_norm", "self_attn.q_layernorm"}},
    {"attn_k_norm", {"self_attn.k_norm", "self_attn.k_layernorm"}},
    {"attn_q_a_norm", {"self_attn.q_a_layernorm"}},
    {"attn_kv_a_norm", {"self_attn.kv_a_layernorm"}},
    {"attn_output_norm", {"attention.output.LayerNorm", "sa_layer_norm"}},
    {"layer_output_norm", {"output.LayerNorm", "output_layer_norm"}},
    {"attn_q", {"self_attn.q_proj", "attention.self.query", "attention.q_lin"}},
    {"attn_k", {"self_attn.k_proj", "attention.self.key", "attention.k_lin"}},
    {"attn_v", {"self_attn.v_proj", "attention.self.value", "attention.v_lin"}},
    {"attn_qkv", {"self_attn.qkv_proj", "attn.c_attn.bias"}},
    {"attn_output",
     {"self_attn.o_proj", "self_attn.dense", "attention.dense", "attention.output.dense",
      "attention.out_lin", "attn.c_proj.bias"}},
    {"ffn_gate", {"mlp.gate_proj"}},
    {"ffn_up",
     {"mlp.up_proj", "mlp.gate_up_proj", "mlp.fc1", "mlp.dense_h_to_4h", "intermediate.dense",
      "ffn.lin1", "mlp.c_fc.bias"}},
    {"ffn_down",
     {"mlp.down_proj", "mlp.fc2", "mlp.dense_4h_to_h", "output.dense", "ffn.lin2",
      "mlp.c_proj.bias"}},
    {"ffn_gate_inp", {"mlp.gate", "mlp.router", "block_sparse_moe.gate"}},
    {"ffn_gate_inp_shexp", {"mlp.shared_expert_gate"}},
    {"ffn_gate_shexp", {"mlp.shared_expert.gate_proj", "mlp.shared_experts.gate_proj"}},
    {"ffn_up_shexp", {"mlp.shared_expert.up_proj", "mlp.shared_experts.up_proj"}},
    {"ffn_down_shexp", {"mlp.shared_expert.down_proj", "mlp.shared_experts.down_proj"}},
    {NULL, {NULL}},
};

static const Role outside_layers[] = {
    {"token_embd",
     {"embed_tokens", "wte", "embed_in", "word_embeddings", "embeddings.word_embeddings"}},
    {"token_embd_norm", {"embeddings.LayerNorm", "word_embeddings_layernorm"}},
    {"position_embd", {"wpe", "embeddings.position_embeddings"}},
    {"output_norm", {"norm", "ln_f", "norm_f", "final_layernorm", "final_layer_norm"}},
    {"output", {"lm_head", "embed_out"}},
    {NULL, {NULL}},
};

RaForms ra_checkpoint_forms(const RaModel *model, const RaModelTensor *tensor)
{
    unsigned possible = g_str_has_suffix(tensor->name, "norm.weight") ? ADDS_ONE : 0;
    RaForm changed = {.adds_one = possible};
    bool is_key = strstr(tensor->name, ".attn_k.") != NULL;
    if (is_key || strstr(tensor->name, ".attn_q.")) {
        possible = PAIRS_ROWS;
        uint64_t heads = is_key ? model->kv_heads : model->heads;
        uint64_t rows = tensor->rank > 0 ? tensor->shape[0] : 0;
        bool fits = heads > 0 && rows % heads == 0 && rows / heads % 2 == 0;
        changed = (RaForm){.heads = fits ? heads : 0};
    }
    bool can_change = changed.adds_one || changed.heads > 0;
    /* A source with GGUF's own names is no converter's input, so either form will do. */
    bool is_renamed = !g_str_equal(tensor->name, tensor->against.source->name);
    for (size_t i = 0; is_renamed && i < G_N_ELEMENTS(architectures); i++) {
        if (g_strcmp0(architectures[i].name, model->architecture) != 0)
            continue;
        if (architectures[i].changes & possible)
            return (RaForms){{changed}, can_change, true};
        return (RaForms){.count = 1, .is_certain = true};
    }
    return (RaForms){{{0}, changed}, 1 + can_change, !is_renamed};
}

/* Older checkpoints have other last words for a norm's two tensors. */
static const RaModelTensor *find_word(const RaModel *checkpoint, const char *prefix,
                                      const char *stem, const char *word)
{
    bool is_weight = g_str_equal(word, ".weight");
    const char *const spellings[] = {g_str_has_suffix(stem, word) ? "" : word,
                                     is_weight ? ".gamma" : ".beta"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *name = g_strconcat(prefix, stem, spellings[i], NULL);
        const RaModelTensor *found = g_hash_table_lookup(checkpoint->by_name, name);
        if (found)
            return found;
    }
    return NULL;
}

/* `name` is what follows the layer in a GGUF name, and `prefix` what precedes it in the source. */
static const RaModelTensor *find_role(const RaModel *checkpoint, const char *prefix,
                                      const Role *roles, const char *name)
{
    const char *word = strrchr(name, '.');
    if (!word || (!g_str_equal(word, ".weight") && !g_str_equal(word, ".bias")))
        return NULL;
    g_autofree char *stem = g_strndup(name, (size_t)(word - name));
    while (roles->gguf && !g_str_equal(roles->gguf, stem))
        roles++;
    const RaModelTensor *found = NULL;
    for (const char *const *source = roles->sources; *source && !found; source++)
        found = find_word(checkpoint, prefix, *source, word);
    return found;
}

/* `stack` is what precedes the layer's number in the checkpoint, such as "model.layers.". */
static const RaModelTensor *find_source(const RaModel *checkpoint, const char *stack,
                                        const char *name)
{
    size_t digits;
    const char *layer = ra_name_layer(name, &digits);
    if (layer) {
        if (layer != name + strlen("blk.") || !g_str_has_prefix(name, "blk."))
            return NULL;
        g_autofree char *prefix = g_strdup_printf("%s%.*s.", stack, (int)digits, layer);
        return find_role(checkpoint, prefix, in_layers, layer + digits + 1);
    }
    /* The rest belong to one of the modules that enclose the layers. */
    const RaModelTensor *found = NULL;
    for (size_t length = strlen(stack); !found && length-- > 0;) {
        if (length > 0 && stack[length - 1] != '.')
            continue;
        g_autofree char *prefix = g_strndup(stack, length);
        found = find_role(checkpoint, prefix, outside_layers, name);
    }
    return found;
}

static guint count_fits(const RaModel *model, const RaModel *checkpoint, const char *stack)
{
    guint fits = 0;
    for (guint i = 0; i < model->tensors->len; i++) {
        const RaModelTensor *tensor = model->tensors->pdata[i];
        const RaModelTensor *source = find_source(checkpoint, stack, tensor->name);
        fits += source ? 1 + (source->elements == tensor->elements) : 0;
    }
    return fits;
}

/* A checkpoint can have other stacks of layers, for images or sound. The model's fits best. */
static char *best_stack(const RaModel *model, const RaModel *checkpoint)
{
    enum { MOST_STACKS = 64, LONGEST_STACK = 256 };
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *best = "model.layers.";
    guint best_fits = count_fits(model, checkpoint, best);
    for (guint i = 0; i < checkpoint->tensors->len && g_hash_table_size(tried) < MOST_STACKS; i++) {
        const char *name = ((const RaModelTensor *)checkpoint->tensors->pdata[i])->name;
        size_t digits;
        const char *layer = ra_name_layer(name, &digits);
        if (!layer || layer - name > LONGEST_STACK)
            continue;
        g_autofree char *stack = g_strndup(name, (size_t)(layer - name));
        if (g_hash_table_contains(tried, stack))
            continue;
        guint fits = count_fits(model, checkpoint, stack);
        if (fits > best_fits) {
            best = stack;
            best_fits = fits;
        }
        g_hash_table_add(tried, g_steal_pointer(&stack));
    }
    return g_strdup(best);
}

void ra_checkpoint_pair(RaModel *model, const RaModel *checkpoint)
{
    g_autofree char *stack = best_stack(model, checkpoint);
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        const RaModelTensor *same = g_hash_table_lookup(checkpoint->by_name, tensor->name);
        tensor->against.source = same ? same : find_source(checkpoint, stack, tensor->name);
    }
}
