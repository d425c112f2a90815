/* The tables of GitHub's Markdown, among any other lines. */
#pragma once

#include "formats/syntax/content.h"

bool ra_markdown_detect(const char *text);

/* Adds the rows of every table to `content`. */
bool ra_markdown_parse(const char *text, RaContent *content, GError **error) RA_MUST_CHECK;
