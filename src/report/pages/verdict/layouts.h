/* The layouts of a verdict. Each has one file in this folder. */
#pragma once

#include "document/document.h"
#include "judge/core/verdict.h"

void ra_lay_out_audit(const RaVerdict *verdict, RaBlock *page);
void ra_lay_out_gate(const RaVerdict *verdict, RaBlock *page);
void ra_lay_out_web(const RaVerdict *verdict, RaBlock *page);
void ra_lay_out_terminal(const RaVerdict *verdict, RaBlock *page);
void ra_lay_out_history_gate(const RaVerdict *verdict, RaMedium medium, RaBlock *page);
