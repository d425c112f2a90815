#include "report/pages/verdict/sections/table.h"

#define ROW(name, commands) {ra_##name##_section, commands},
static const struct {
    RaSectionBuilder *build;
    guint commands;
} sections[] = {RA_SECTIONS(ROW)};

void ra_add_sections(const RaVerdict *verdict, size_t max_bytes, RaBlock *parent)
{
    for (size_t i = 0; i < G_N_ELEMENTS(sections); i++) {
        if (!(sections[i].commands & 1U << verdict->mode))
            continue;
        RaBlock *target = parent;
        if (max_bytes > 0) {
            target = ra_add_block(parent, RA_BLOCK_SECTION);
            target->max_bytes = max_bytes;
        }
        sections[i].build(verdict, target);
    }
}
