#include "policy/policy.h"

#include "base/digest.h"
#include "base/json/print.h"

#include <string.h>

const char *const ra_pilot_source_words[] = {"itself", "siblings", "arms", NULL};

RaPolicy *ra_policy_default(void)
{
    RaPolicy *policy = ra_policy_parse("{}", NULL);
    policy->from_file = false;
    return policy;
}

void ra_policy_free(RaPolicy *policy)
{
    g_array_unref(policy->rules);
    g_hash_table_unref(policy->rules_by_name);
    RaGlobSet *sets[] = {policy->rule_globs, policy->only, policy->ignore, policy->must_match,
                         policy->may_differ};
    for (size_t i = 0; i < G_N_ELEMENTS(sets); i++)
        g_clear_pointer(&sets[i], ra_glob_set_free);
    g_ptr_array_unref(policy->include);
    g_ptr_array_unref(policy->exclude);
    g_string_chunk_free(policy->strings);
    g_hash_table_unref(policy->noise);
    cJSON_Delete(policy->document);
    g_free(policy->sha256);
    g_free(policy);
}

/* Returns G_MAXUINT past the end of `indices`, or if it is NULL. */
static guint index_at(const GArray *indices, guint position)
{
    return indices && position < indices->len ? g_array_index(indices, guint, position) : G_MAXUINT;
}

/* The loop merges the rules with this name and those with a matching glob, in the file's order. */
RaCriteria ra_policy_criteria(const RaPolicy *policy, const char *name, bool *matched)
{
    RaCriteria criteria = policy->defaults;
    const GArray *named = g_hash_table_lookup(policy->rules_by_name, name);
    g_autoptr(GArray) globs = ra_glob_set_find(policy->rule_globs, name);
    guint next_named = 0;
    guint next_glob = 0;
    for (;;) {
        guint index = MIN(index_at(named, next_named), index_at(globs, next_glob));
        if (index == G_MAXUINT)
            return criteria;
        const RaRule *rule = &g_array_index(policy->rules, RaRule, index);
        if (rule->is_glob)
            next_glob++;
        else
            next_named++;
        ra_criteria_apply(&criteria, &rule->criteria, &policy->defaults);
        if (matched)
            matched[index] = true;
    }
}

bool ra_policy_leaves_out(const RaPolicy *policy, const char *name)
{
    return ra_glob_set_match(policy->ignore, name, NULL) ||
           (ra_glob_set_size(policy->only) > 0 && !ra_glob_set_match(policy->only, name, NULL));
}

char *ra_policy_digest(const cJSON *document)
{
    g_autoptr(cJSON) content = cJSON_CreateObject();
    for (cJSON *member = document->child; member; member = member->next)
        if (!g_str_equal(member->string, "sha256"))
            cJSON_AddItemReferenceToObject(content, member->string, member);
    g_autofree char *canonical = ra_json_canonical(content);
    return ra_digest_sha256(canonical, strlen(canonical));
}
