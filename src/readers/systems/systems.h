/* Loads the systems that `compare` ranks: one run for each, whose `id` is its short name. */
#pragma once

#include "formats/source.h"
#include "record/run.h"

/* Each path is one system, unless `by` names a field by which to split them all, or there is only
 * one path and it holds several systems. Quantities that mean the same have the same name in all
 * the runs. The array owns the RaRun, and has two or more. */
GPtrArray *ra_systems_load(const char *const *paths, const char *by, const RaReadOptions *options,
                           GError **error) RA_MUST_CHECK;

/* For systems that share no quantity: flags such as --fields '{quant}.log' --by quant that would
 * line them up, or NULL. The caller frees the text. */
char *ra_systems_suggest_flags(const char *const *paths, const RaReadOptions *options);
