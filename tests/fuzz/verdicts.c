/* Fuzzes audit, gate and freeze with runs built from the input bytes, extreme numbers included.
 * Every verdict must render in every format, and a missing or non-finite value must never pass. */
#include "target.h"

#include "base/json/json.h"
#include "document/html.h"
#include "document/markdown.h"
#include "document/terminal.h"
#include "judge/modes/audit.h"
#include "judge/modes/gate.h"
#include "judge/modes/pilots.h"
#include "report/pages/verdict/page.h"
#include "report/verdict_data.h"

#include <float.h>
#include <math.h>
#include <string.h>

/* The unread input. Each byte makes one choice, and every choice after the last byte is 0. */
typedef struct {
    const uint8_t *next;
    const uint8_t *end;
} Choices;

static guint choose(Choices *choices, guint count)
{
    return choices->next < choices->end ? *choices->next++ % count : 0;
}

static double choose_number(Choices *choices)
{
    static const double extremes[] = {0,       1,        -1,           0.5, 1e-300, 1e300,
                                      DBL_MAX, -DBL_MAX, DBL_TRUE_MIN, 5e9, NAN,    INFINITY};
    guint index = choose(choices, 256);
    return index < 244 ? 100 + index / 8.0 : extremes[index - 244];
}

static void choose_score_details(Choices *choices, RaQuantity *score)
{
    static const char *const ids[] = {"a", "b", "c", "d", "e"};
    for (guint i = choose(choices, G_N_ELEMENTS(ids) + 1); i-- > 0;)
        ra_quantity_add_item(
            score,
            (RaItem){.id = ids[i],
                     .outcome = choose(choices, 4) ? choose(choices, 2) : choose_number(choices)});
    if (choose(choices, 2)) {
        score->passed = choose_number(choices);
        score->total = choose_number(choices);
    }
    score->stderr_ = choose(choices, 2) ? fabs(choose_number(choices)) : NAN;
}

static RaRun *choose_run(Choices *choices, guint index)
{
    static const char *const names[] = {"acc",       "tps_a", "tps_b", "tps_delta",
                                        "tps_ratio", "ppl",   "x"};
    RaRun *run = ra_run_new();
    run->id = names[index];
    run->pairing = choose(choices, 4) < 3 ? "p" : NULL;
    for (guint i = 0; i < G_N_ELEMENTS(names); i++) {
        guint rounds = choose(choices, 20);
        if (rounds == 19)
            continue;
        RaQuantity *quantity = ra_run_quantity(run, NULL, (const char *[]){names[i], NULL}, NULL);
        if (rounds == 0)
            ra_quantity_set_value(quantity, choose_number(choices));
        for (guint round = 0, count = 1 + choose(choices, 2); round < rounds; round++) {
            double first = choose_number(choices);
            ra_quantity_add_launch(
                quantity, round, (double[]){first, count > 1 ? choose_number(choices) : 0}, count);
        }
        if (i == 0)
            choose_score_details(choices, quantity);
    }
    return ra_run_finish(run, NULL) ? run : NULL;
}

static void check_and_free_verdict(RaVerdict *verdict)
{
    for (guint i = 0; verdict->decision == RA_PASS && i < verdict->quantities->len; i++) {
        const RaAlignedQuantity *quantity = verdict->quantities->pdata[i];
        g_assert(quantity->samples.count == verdict->run_count - quantity->gate.is_new);
    }
    g_autoptr(GString) out = g_string_new(NULL);
    ra_verdict_write_json(verdict, out);
    g_autoptr(cJSON) json = cJSON_Parse(out->str); /* fails if the JSON contains NaN */
    g_assert(json);
    g_autoptr(RaBlock) page = ra_verdict_page(verdict, RA_FOR_MARKDOWN);
    ra_write_markdown(page, out);
    g_autoptr(RaBlock) screen = ra_verdict_page(verdict, RA_FOR_TERMINAL);
    ra_write_terminal(screen, (RaTerminal){.width = 60, .has_colour = true}, out);
    ra_verdict_write_csv(verdict, out);
    ra_verdict_write_junit(verdict, out);
    g_autoptr(RaBlock) web_page = ra_verdict_page(verdict, RA_FOR_HTML);
    ra_write_html(web_page, g_string_truncate(out, 0));
    g_assert(!strstr(out->str, "nan") && !strstr(out->str, "inf "));
    ra_verdict_free(verdict);
}

static void check_freeze(const RaJudgeInput *input, bool widen)
{
    g_autoptr(RaPilotReport) report =
        ra_study_pilots(input->runs, input->run_count, NULL, input->policy, widen);
    if (report->refusal)
        return;
    g_autoptr(GString) out = g_string_new(NULL);
    ra_policy_freeze(input->policy, &report->study, "2026-01-01T00:00:00Z", out);
    g_autoptr(GError) error = NULL;
    g_autoptr(RaPolicy) frozen = ra_policy_parse(out->str, &error);
    g_assert_no_error(error);
    g_assert(frozen->seal == RA_SEAL_INTACT);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    static const char *const policies[] = {
        "{}",
        "{\"default\": {\"tolerance\": \"0%\"}}",
        "{\"default\": {\"tolerance\": \"300%\", \"absolute\": 1e300}, \"require\": "
        "\"established\"}",
        "{\"default\": {\"class\": \"noisy\", \"better\": \"lower\", \"reference\": \"a\"}}",
        "{\"rules\": [{\"name\": \"tps_a\", \"ignore\": true}], \"noise\": {\"x\": {\"sigma\": 0, "
        "\"df\": 1}}}",
    };
    Choices choices = {data, data + size};
    g_autoptr(RaPolicy) policy =
        ra_policy_parse(policies[choose(&choices, G_N_ELEMENTS(policies))], NULL);
    guint planned_rounds = choose(&choices, 2) * choose(&choices, 24);
    g_autoptr(GPtrArray) runs = g_ptr_array_new_with_free_func((GDestroyNotify)ra_run_free);
    for (guint count = 2 + choose(&choices, 2) * choose(&choices, 5); runs->len < count;)
        g_ptr_array_add(runs, choose_run(&choices, runs->len));

    RaJudgeInput input = {.mode = RA_AUDIT,
                          .runs = (const RaRun *const *)runs->pdata,
                          .run_count = runs->len,
                          .policy = policy,
                          .planned_rounds = planned_rounds};
    check_and_free_verdict(ra_audit(&input));
    check_freeze(&input, size % 2);
    input.mode = RA_GATE;
    input.run_count = 2;
    check_and_free_verdict(ra_gate(&input));
    return 0;
}
