#include "tensor/scan/model/checkpoint.h"

#include "tensor/scan/model/names.h"

#include <string.h>

/* What the converter may do: add 1 to a norm's weights, or reorder the rows of Q and K heads. */
enum { ADDS_ONE = 1, INTERLEAVES_ROWS = 2 };

/* The architectures whose conversion is fully known, for the tensors in `layer_names` and
 * `global_names`. */
static const struct {
    const char *name;
    unsigned changes;
} architectures[] = {
    {"llama", INTERLEAVES_ROWS},
    {"smollm3", INTERLEAVES_ROWS},
    {"granite", INTERLEAVES_ROWS},
    {"olmo", INTERLEAVES_ROWS},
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

/* A GGUF name without its layer and its ".weight" or ".bias", and the names that checkpoints use
 * for that tensor, the most specific first. A checkpoint name that ends in ".bias" matches only the
 * bias, because the converter transposes or regroups the matching weight. */
typedef struct {
    const char *gguf;
    const char *sources[8];
} NameMapping;

static const NameMapping layer_names[] = {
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

static const NameMapping global_names[] = {
    {"token_embd",
     {"embed_tokens", "wte", "embed_in", "word_embeddings", "embeddings.word_embeddings"}},
    {"token_embd_norm", {"embeddings.LayerNorm", "word_embeddings_layernorm"}},
    {"position_embd", {"wpe", "embeddings.position_embeddings"}},
    {"output_norm", {"norm", "ln_f", "norm_f", "final_layernorm", "final_layer_norm"}},
    {"output", {"lm_head", "embed_out"}},
    {NULL, {NULL}},
};

RaTransformOptions ra_checkpoint_transforms(const RaModel *model, const RaModelTensor *tensor)
{
    unsigned possible_change = g_str_has_suffix(tensor->name, "norm.weight") ? ADDS_ONE : 0;
    const RaTransform unchanged = {0};
    RaTransform changed = {.adds_one = possible_change == ADDS_ONE};
    bool is_key = strstr(tensor->name, ".attn_k.") != NULL;
    if (is_key || strstr(tensor->name, ".attn_q.")) {
        possible_change = INTERLEAVES_ROWS;
        uint64_t heads = is_key ? model->kv_heads : model->heads;
        uint64_t rows = tensor->rank > 0 ? tensor->shape[0] : 0;
        bool divides_into_heads = heads > 0 && rows % heads == 0 && rows / heads % 2 == 0;
        changed = (RaTransform){.heads = divides_into_heads ? heads : 0};
    }
    bool can_change = changed.adds_one || changed.heads > 0;
    /* A renamed tensor of a known architecture has one right transform. If the architecture is
     * unknown, or the source already has GGUF names, accept the tensor with or without it. */
    bool is_renamed = !g_str_equal(tensor->name, tensor->comparison.source->name);
    for (size_t i = 0; is_renamed && i < G_N_ELEMENTS(architectures); i++) {
        if (g_strcmp0(architectures[i].name, model->architecture) != 0)
            continue;
        if (architectures[i].changes & possible_change)
            return (RaTransformOptions){
                .transforms = {changed}, .count = can_change ? 1 : 0, .is_converter_known = true};
        return (RaTransformOptions){
            .transforms = {unchanged}, .count = 1, .is_converter_known = true};
    }
    return (RaTransformOptions){.transforms = {unchanged, changed},
                                .count = can_change ? 2 : 1,
                                .is_converter_known = !is_renamed};
}

/* Older checkpoints call a norm's weight and bias ".gamma" and ".beta". */
static const RaModelTensor *find_with_suffix(const RaModel *checkpoint, const char *prefix,
                                             const char *stem, const char *suffix)
{
    bool is_weight = g_str_equal(suffix, ".weight");
    const char *const spellings[] = {g_str_has_suffix(stem, suffix) ? "" : suffix,
                                     is_weight ? ".gamma" : ".beta"};
    for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++) {
        g_autofree char *name = g_strconcat(prefix, stem, spellings[i], NULL);
        const RaModelTensor *found = g_hash_table_lookup(checkpoint->by_name, name);
        if (found)
            return found;
    }
    return NULL;
}

/* `name` is the part of a GGUF name after the layer number. `prefix` is the part of the source's
 * name before the mapped name. */
static const RaModelTensor *find_mapped(const RaModel *checkpoint, const char *prefix,
                                        const NameMapping *mappings, const char *name)
{
    const char *suffix = strrchr(name, '.');
    if (!suffix || (!g_str_equal(suffix, ".weight") && !g_str_equal(suffix, ".bias")))
        return NULL;
    g_autofree char *stem = g_strndup(name, (size_t)(suffix - name));
    while (mappings->gguf && !g_str_equal(mappings->gguf, stem))
        mappings++;
    const RaModelTensor *found = NULL;
    for (const char *const *source = mappings->sources; *source && !found; source++)
        found = find_with_suffix(checkpoint, prefix, *source, suffix);
    return found;
}

/* `layer_prefix` precedes the layer number in the checkpoint, such as "model.layers.". */
static const RaModelTensor *find_source(const RaModel *checkpoint, const char *layer_prefix,
                                        const char *name)
{
    size_t digits;
    const char *layer = ra_name_layer(name, &digits);
    if (layer) {
        if (layer != name + strlen("blk.") || !g_str_has_prefix(name, "blk."))
            return NULL;
        g_autofree char *prefix = g_strdup_printf("%s%.*s.", layer_prefix, (int)digits, layer);
        return find_mapped(checkpoint, prefix, layer_names, layer + digits + 1);
    }
    /* A tensor outside the layers belongs to a module that encloses them, so try each shorter
     * prefix. */
    const RaModelTensor *found = NULL;
    for (size_t length = strlen(layer_prefix); !found && length-- > 0;) {
        if (length > 0 && layer_prefix[length - 1] != '.')
            continue;
        g_autofree char *prefix = g_strndup(layer_prefix, length);
        found = find_mapped(checkpoint, prefix, global_names, name);
    }
    return found;
}

/* One point for each tensor found under this prefix, and another if its size matches. */
static guint score_layer_prefix(const RaModel *model, const RaModel *checkpoint,
                                const char *layer_prefix)
{
    guint score = 0;
    for (guint i = 0; i < model->tensors->len; i++) {
        const RaModelTensor *tensor = model->tensors->pdata[i];
        const RaModelTensor *source = find_source(checkpoint, layer_prefix, tensor->name);
        score += source ? 1 + (source->elements == tensor->elements) : 0;
    }
    return score;
}

/* A checkpoint can have several stacks of layers, for text, images or audio. Returns the prefix of
 * the stack that matches the most tensors of the model. */
static char *best_layer_prefix(const RaModel *model, const RaModel *checkpoint)
{
    enum { MAX_PREFIXES = 64, MAX_PREFIX_LENGTH = 256 };
    g_autoptr(GHashTable) tried = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const char *best = "model.layers.";
    guint best_score = score_layer_prefix(model, checkpoint, best);
    for (guint i = 0; i < checkpoint->tensors->len && g_hash_table_size(tried) < MAX_PREFIXES;
         i++) {
        const char *name = ((const RaModelTensor *)checkpoint->tensors->pdata[i])->name;
        size_t digits;
        const char *layer = ra_name_layer(name, &digits);
        if (!layer || layer - name > MAX_PREFIX_LENGTH)
            continue;
        g_autofree char *layer_prefix = g_strndup(name, (size_t)(layer - name));
        if (g_hash_table_contains(tried, layer_prefix))
            continue;
        guint score = score_layer_prefix(model, checkpoint, layer_prefix);
        if (score > best_score) {
            best = layer_prefix;
            best_score = score;
        }
        g_hash_table_add(tried, g_steal_pointer(&layer_prefix));
    }
    return g_strdup(best);
}

void ra_checkpoint_pair(RaModel *model, const RaModel *checkpoint)
{
    g_autofree char *layer_prefix = best_layer_prefix(model, checkpoint);
    for (guint i = 0; i < model->tensors->len; i++) {
        RaModelTensor *tensor = model->tensors->pdata[i];
        const RaModelTensor *same_name = g_hash_table_lookup(checkpoint->by_name, tensor->name);
        tensor->comparison.source =
            same_name ? same_name : find_source(checkpoint, layer_prefix, tensor->name);
    }
}
