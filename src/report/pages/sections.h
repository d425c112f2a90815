/* The parts of a Markdown report. Each appends nothing if it has nothing to say. */
#pragma once

#include "report/markup.h"
#include "report/report.h"

/* `pictures` is Markdown, which goes below the decision. */
void ra_write_audit_page(const RaVerdict *verdict, const char *pictures, GString *out);
void ra_write_gate_page(const RaVerdict *verdict, const char *pictures, GString *out);

/* Ends the current line with the decision, and adds the reason and the next step. */
void ra_section_decision(const RaVerdict *verdict, GString *out);

/* A list item for each run, and one for the tolerance and when it was frozen. */
void ra_section_runs(const RaVerdict *verdict, GString *out);

void ra_section_findings(const RaVerdict *verdict, GString *out);
void ra_section_context(const RaVerdict *verdict, GString *out);
void ra_section_flips(const RaVerdict *verdict, GString *out);
void ra_section_conclusions(const RaVerdict *verdict, GString *out);

/* For a gate: the runs and how they were compared, and what would settle each gap. */
void ra_section_gate_method(const RaVerdict *verdict, GString *out);
void ra_section_unresolved(const RaVerdict *verdict, GString *out);

/* These three tell of rows in groups, since most rows have the same story as their siblings. */
void ra_section_way_out(const RaVerdict *verdict, GString *out);
void ra_section_evidence(const RaVerdict *verdict, GString *out);
void ra_section_noise(const RaVerdict *verdict, GString *out);

/* A quantity's value to six digits, or what is wrong with it. `quantity` may be NULL. */
void ra_value_cell(RaGrid *table, const RaQuantity *quantity);
