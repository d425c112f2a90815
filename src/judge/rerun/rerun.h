#pragma once

#include "judge/rerun/reproduction.h"

RaReproduction *ra_judge_rerun(const RaRerunInput *input);
