#include "record/names/meaning.h"

void ra_meaning_set_unsure(RaMeaning *meaning)
{
    meaning->likely = meaning->better != RA_BETTER_UNKNOWN ? meaning->better : meaning->likely;
    meaning->better = RA_BETTER_UNKNOWN;
    meaning->is_well_known = false;
}

void ra_meaning_set_conflict(RaMeaning *meaning)
{
    *meaning = (RaMeaning){.kind = meaning->kind, .is_weak = true, .is_conflict = true};
}
