/* Finds where two answers to one prompt first differ, and how close that choice was. */
#pragma once

#include "record/answer.h"

bool ra_answers_are_equal(const RaAnswer *first, const RaAnswer *later);

/* If an answer has only its digest, this is what its record says, or else nothing. */
RaParting ra_find_parting(const RaAnswer *first, const RaAnswer *later);

/* Adds the excerpts around the first difference, if both texts are known. `strings` owns them. */
void ra_add_excerpts(RaParting *parting, const RaAnswer *first, const RaAnswer *later,
                     GStringChunk *strings);
