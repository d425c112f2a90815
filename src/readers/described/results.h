/* Turns the places that a description's rules reach into quantities, items and answers. */
#pragma once

#include "description/description.h"
#include "record/run.h"

typedef struct RaDescribedResults RaDescribedResults;

RaDescribedResults *ra_described_results_new(RaRun *run);
void ra_described_results_free(RaDescribedResults *results);

/* A quantity may come again in a later record, as another launch. */
void ra_described_results_next_record(RaDescribedResults *results);

/* False if the rule is optional, and has no finite value at `place`. */
bool ra_described_results_want(const RaReadingRule *rule, const RaPlace *place);

bool ra_described_results_add(RaDescribedResults *results, const RaReadingRule *rule,
                              const RaPlace *place, const RaRow *row, GError **error) RA_MUST_CHECK;

void ra_described_results_finish(RaDescribedResults *results);
