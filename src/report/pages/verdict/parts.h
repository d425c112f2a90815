/* The parts that the layouts of a verdict share. */
#pragma once

#include "document/document.h"
#include "judge/core/verdict.h"

/* A gate's page must fit a GitHub comment, which takes 65,536 characters. */
enum { RA_MAX_GATE_BYTES = 64000 };

/* Adds an empty section with this limit on its size. */
RaBlock *ra_add_limited_section(RaBlock *parent, size_t max_bytes);

/* The user's title, or else "Reproducibility audit" or "Gate". */
const char *ra_verdict_title(const RaVerdict *verdict);

/* Appends the decision to the text of `block`: "pass (observed)". */
void ra_add_decision_text(const RaVerdict *verdict, RaBlock *block);

/* Adds a banner with the title and the decision. */
RaBlock *ra_add_decision_banner(const RaVerdict *verdict, RaBlock *parent);

/* Adds one paragraph for the reason and one for the next step. */
void ra_add_explanation(const RaVerdict *verdict, RaBlock *parent);

/* Adds a list item for each run. */
void ra_add_runs(const RaVerdict *verdict, RaBlock *parent);

/* Adds a list item for the tolerance, and whether it was frozen before the runs. */
void ra_add_tolerance(const RaVerdict *verdict, RaBlock *parent);

/* Adds the runs, the tolerance and, for a gate, how its quantities were tested. */
void ra_add_method(const RaVerdict *verdict, RaBlock *parent);

/* Adds a list item for one finding. */
void ra_add_finding(const RaFinding *finding, RaBlock *parent);

/* Adds a section with all the findings, if there are any. */
void ra_add_findings(const RaVerdict *verdict, RaBlock *parent);
