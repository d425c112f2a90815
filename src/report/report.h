/* Renderings of a verdict. Each has one source file, and one row in the table in report.c. */
#pragma once

#include "judge/core/verdict.h"

#define RA_VERDICT_SCHEMA "reproaudit.verdict/1"

typedef void RaRenderer(const RaVerdict *verdict, GString *out);

/* The renderer that --format calls `name`, or NULL with an error that lists those there are. */
RaRenderer *ra_renderer_named(const char *name, GError **error) RA_MUST_CHECK;

/* The renderer for a file extension without its dot, or NULL. */
RaRenderer *ra_renderer_for_extension(const char *extension);

RaRenderer ra_render_markdown;
RaRenderer ra_render_json;
RaRenderer ra_render_csv;
RaRenderer ra_render_html;
RaRenderer ra_render_junit;

/* The Markdown report with `pictures`, which is Markdown too, below the decision. */
void ra_render_illustrated(const RaVerdict *verdict, const char *pictures, GString *out);
