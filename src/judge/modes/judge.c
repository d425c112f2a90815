#include "judge/modes/judge.h"

#include "judge/modes/audit.h"
#include "judge/modes/gate.h"

RaVerdict *ra_judge(const RaJudgeInput *input)
{
    return input->mode == RA_GATE ? ra_gate(input) : ra_audit(input);
}
