/* Guesses from names: kinds, families, roles, and the lookups in the vocabulary behind them. */
#include "check.h"

#include "record/context.h"
#include "record/names/infer_kind.h"
#include "record/names/vocabulary.h"

#include <glib.h>
#include <string.h>

/* Paths are written with spaces between their keys. */
TEST(names_give_their_kind)
{
    static const struct {
        const char *path;
        RaKind kind;
    } cases[] = {
        {"m tg128_tps_q4", RA_KIND_THROUGHPUT},
        {"Tokens/s", RA_KIND_THROUGHPUT},
        {"memory_bandwidth", RA_KIND_THROUGHPUT},
        {"pp512", RA_KIND_THROUGHPUT},
        {"load_time_f16_ms", RA_KIND_LOAD_TIME},
        {"load_q4_ms", RA_KIND_LOAD_TIME},
        {"ppl_eval_ms", RA_KIND_LATENCY},
        {"hellaswag elapsedTime", RA_KIND_LATENCY},
        {"latency_ms p99", RA_KIND_LATENCY},
        {"peakRssKiB", RA_KIND_MEMORY},
        {"file_q4_k_s_bytes", RA_KIND_SIZE},
        {"ppl_q4_k_s", RA_KIND_PERPLEXITY},
        {"kld mean", RA_KIND_DIVERGENCE},
        {"kld ppl", RA_KIND_PERPLEXITY},
        {"ms_marco_recall", RA_KIND_SCORE},
        {"high_school_us_history_acc", RA_KIND_SCORE},
        {"toolcall request_errors", RA_KIND_ERRORS},
        {"answer_chars", RA_KIND_COUNT},
        {"chars_per_s", RA_KIND_THROUGHPUT},
        {"m wobble", RA_KIND_UNKNOWN},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) path = g_strsplit(cases[i].path, " ", -1);
        RaKind kind = ra_infer_info((const char *const *)path, (RaQuantityInfo){0}).kind;
        if (kind != cases[i].kind)
            fail_msg("%s has the kind \"%s\"", cases[i].path, ra_kind_words[kind]);
    }
}

TEST(a_stated_kind_overrides_the_name)
{
    RaQuantityInfo info =
        ra_infer_info((const char *[]){"score", NULL}, (RaQuantityInfo){.kind = RA_KIND_LATENCY});
    assert_int_equal(info.expected, RA_CLASS_NOISY);
    assert_int_equal(info.better, RA_BETTER_LOWER);
}

TEST(a_family_is_the_name_without_model_and_arm)
{
    static const char *const cases[][2] = {
        {"m pp512_tps_f16", "pp512_tps"},
        {"m tps_pp512", "tps_pp512"},
        {"load_time_iq3_k_xl_ms", "load_time_ms"},
        {"wall_candidate_ms", "wall_ms"},
        {"m ttft_p99", "ttft_p99"},
        {"median_e2e_latency_ms", "median_e2e_latency_ms"},
        {"m latency mean", "latency_mean"},
        {"m tps bf16", "tps"},
    };
    g_autoptr(GHashTable) arms = g_hash_table_new(g_str_hash, g_str_equal);
    g_hash_table_add(arms, "candidate");
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_auto(GStrv) path = g_strsplit(cases[i][0], " ", -1);
        g_autofree char *family = ra_infer_family((const char *const *)path, arms);
        assert_string_equal(family, cases[i][1]);
    }
}

TEST(a_field_takes_its_role_from_its_section_or_name)
{
    assert_int_equal(ra_context_role("machine.model"), RA_ROLE_MACHINE);
    assert_int_equal(ra_context_role("workload.anything"), RA_ROLE_WORKLOAD);
    assert_int_equal(ra_context_role("settings.kld_corpus_sha256"), RA_ROLE_WORKLOAD);
    assert_int_equal(ra_context_role("settings.corpus.sha256"), RA_ROLE_WORKLOAD);
    assert_int_equal(ra_context_role("settings.seed"), RA_ROLE_SEED);
    assert_int_equal(ra_context_role("quant_id"), RA_ROLE_MODEL);
    assert_int_equal(ra_context_role("settings.modelUsed"), RA_ROLE_MODEL);
    assert_int_equal(ra_context_role("model_seed"), RA_ROLE_SEED);
    assert_int_equal(ra_context_role("settings.threads"), RA_ROLE_SETTING);
    assert_int_equal(ra_context_role("logs.corpus"), RA_ROLE_INCIDENTAL);
}

TEST(each_list_matches_in_its_own_way)
{
    assert_true(ra_name_in("config", RA_NAMES_CONTEXT_SECTION));
    assert_false(ra_name_in("Config", RA_NAMES_CONTEXT_SECTION));
    assert_true(ra_name_in("Params", RA_NAMES_CONTEXT_OBJECT));
    assert_true(ra_name_in("server_args", RA_NAMES_CONTEXT_OBJECT));
    assert_false(ra_name_in("server_id", RA_NAMES_CONTEXT_OBJECT));
    assert_false(ra_name_in("", RA_NAMES_CONTEXT_OBJECT));
    assert_false(ra_name_in("parameters_that_are_longer_than_any_word", RA_NAMES_CONTEXT_OBJECT));
    assert_int_equal(ra_name_find_part("ttft_std_ms", RA_NAMES_STDDEV), 1);
    assert_int_equal(ra_name_find_part("stdout_ms", RA_NAMES_STDDEV), -1);
}

TEST(every_word_of_every_list_is_found)
{
    for (RaNameListId list = 0; list < RA_NAME_LIST_COUNT; list++)
        for (const char *const *word = ra_name_list_words(list); *word; word++)
            if (!**word || (strpbrk(*word, G_CSET_A_2_Z) && !strchr(*word, '*')) ||
                !ra_name_in(*word, list))
                fail_msg("list %d does not match its own word \"%s\"", list, *word);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(names_give_their_kind),
        cmocka_unit_test(a_stated_kind_overrides_the_name),
        cmocka_unit_test(a_family_is_the_name_without_model_and_arm),
        cmocka_unit_test(a_field_takes_its_role_from_its_section_or_name),
        cmocka_unit_test(each_list_matches_in_its_own_way),
        cmocka_unit_test(every_word_of_every_list_is_found),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
