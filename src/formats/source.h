/* An opened input file, decoded far enough for a format to recognise and read it. */
#pragma once

#include "base/json.h"

/* What the user said about the inputs. The zero value is the default. */
typedef struct {
    const char *encoding;
} RaReadOptions;

typedef struct RaSource RaSource;

/* Opens `path`, or standard input for "-". Errors here and below do not name the file. */
RaSource *ra_source_open(const char *path, const RaReadOptions *options,
                         GError **error) RA_MUST_CHECK;
void ra_source_free(RaSource *source);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaSource, ra_source_free)

/* The file's content when it is one JSON value, or NULL. */
const cJSON *ra_source_document(const RaSource *source);
