/* Parses GitHub-style Markdown tables, and skips the lines around them. */
#pragma once

#include "formats/syntax/content.h"

/* Whether `text` contains a table. */
bool ra_markdown_detect(const char *text);

/* Adds the rows of every table to `content`. */
bool ra_markdown_parse(const char *text, RaContent *content, GError **error) RA_MUST_CHECK;
