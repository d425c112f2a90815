/* What a quantity's name says about it. */
#pragma once

#include "record/names/quantity_info.h"

typedef struct {
    RaKind kind;
    RaBetter better;
    RaBetter likely; /* if `better` is unknown: a guess that is too weak to excuse a change */
    RaRange range;
    RaDoubt doubt;
    bool is_well_known;  /* the direction is certain enough to contradict a file */
    bool is_weak;        /* the kind rests on a word with other meanings */
    bool is_conflict;    /* the direction is unknown because two words disagree */
    bool counts_samples; /* it is the number of samples behind a metric, as in latency.count */
} RaMeaning;

/* Keeps the direction only as a weak guess. */
void ra_meaning_set_unsure(RaMeaning *meaning);

void ra_meaning_set_conflict(RaMeaning *meaning);
