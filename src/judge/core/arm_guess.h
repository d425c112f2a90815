/* Guesses arms from quantity names, for records that do not state them. In load_time_delta_ms, the
 * word "delta" stands where load_time_A_ms and load_time_B_ms have their arms. */
#pragma once

#include "judge/core/quantity.h"

/* The bytes of a name that other names replace with an arm. */
typedef struct {
    size_t start;
    size_t end;
} RaArmSlot;

/* Looks for the last word such as "delta" or "ratio" in `name`. RA_ORDINARY if there is none. */
RaDerivation ra_guess_derivation(const char *name, RaArmSlot *slot);

/* Finds the quantities that fit the slots of many names, in one pass over the quantities. */
typedef struct RaArmFinder RaArmFinder;

RaArmFinder *ra_arm_finder_new(void);
void ra_arm_finder_free(RaArmFinder *finder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaArmFinder, ra_arm_finder_free)

/* A new reference to the list that ra_arm_finder_offer() fills with the quantities whose names
 * equal `name` except in `slot`. `name` must outlive the finder. */
GPtrArray *ra_arm_finder_add_slot(RaArmFinder *finder, const char *name, RaArmSlot slot);
void ra_arm_finder_offer(RaArmFinder *finder, RaAlignedQuantity *quantity);

/* The part of `name` from `start` on, without the whole words that it shares with `other` at either
 * end. The caller frees it. */
char *ra_guess_arm_label(const char *name, const char *other, size_t start);
