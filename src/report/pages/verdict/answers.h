/* The generated answers: how many changed, and the most telling pairs side by side. */
#pragma once

#include "document/document.h"
#include "judge/core/verdict.h"

/* Adds nothing if no answer changed. */
void ra_add_answers(const RaVerdict *verdict, RaMedium medium, RaBlock *parent);
