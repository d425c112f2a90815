/* The prompts that are sent if the plan names no file. */
#pragma once

/* JSON Lines. Its hash is in the workload, so a change makes stored records incomparable. */
extern const char ra_built_in_prompts[];
