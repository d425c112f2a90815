/* Unpacks a tar or zip file into memory. Errors do not name the file. */
#pragma once

#include "formats/input/unpacker.h"

/* The most that the archives of one run may unpack to. */
#define RA_MAX_ARCHIVE_BYTES ((guint64)1 << 30)

/* Reads the start of the file, so this is not for a pipe. */
bool ra_input_container(RaInputFile file, RaContainer *container, GError **error) RA_MUST_CHECK;

typedef struct {
    char *name;      /* in UTF-8, without empty parts, . and .. */
    GBytes *content; /* NULL for a symbolic link, and for a member that was not wanted */
} RaArchiveMember;

typedef bool RaMemberFilter(const char *name);

/* A new array of RaArchiveMember, without the folders. A later member replaces one of the same
 * name, as it does in unpacking. What is unpacked is subtracted from `*bytes_left`. */
GArray *ra_archive_read(RaInputFile file, RaMemberFilter *is_wanted, guint max_members,
                        guint64 *bytes_left, GError **error) RA_MUST_CHECK;
