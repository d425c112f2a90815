/* What the runner and the plugins agree on. docs/plugins.md describes it. */
#pragma once

#define RA_PROTOCOL 1
#define RA_PLUGIN_PREFIX "reproaudit-plugin-"
