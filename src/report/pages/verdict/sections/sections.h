/* The sections that follow the quantities in the Markdown and HTML reports of a verdict. Each has
 * one file in this folder and one row below, and adds nothing if it has nothing to show. */
#pragma once

#include "document/document.h"
#include "judge/core/verdict.h"

/* In the order of the page. SECTION(name, commands) lists the function ra_name_section(). */
/* clang-format off */
#define RA_SECTIONS(SECTION)                   \
    SECTION(rounds_needed, RA_IN_AUDIT)        \
    SECTION(unresolved, RA_IN_GATE)            \
    SECTION(context, RA_IN_AUDIT | RA_IN_GATE) \
    SECTION(items, RA_IN_AUDIT | RA_IN_GATE)   \
    SECTION(conclusions, RA_IN_AUDIT)          \
    SECTION(classes, RA_IN_AUDIT | RA_IN_GATE) \
    SECTION(shift_tests, RA_IN_AUDIT)
/* clang-format on */

enum { RA_IN_AUDIT = 1 << RA_AUDIT, RA_IN_GATE = 1 << RA_GATE };

typedef void RaSectionBuilder(const RaVerdict *verdict, RaBlock *parent);

#define RA_DECLARE_SECTION(name, commands) RaSectionBuilder ra_##name##_section;
RA_SECTIONS(RA_DECLARE_SECTION)
