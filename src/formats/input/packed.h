/* Reads compressed files and archives. This is the only user of libarchive. Nothing is written to
 * disk, and no other program is started. Errors do not name the file. */
#pragma once

#include "base/text_file.h"

/* The most that a compressed file may unpack to. It is read as a stream. */
#define RA_MAX_UNPACKED_BYTES ((guint64)8 << 30)

/* The most that the archives of one run may unpack to. Their files are held in memory. */
#define RA_MAX_ARCHIVE_BYTES ((guint64)1 << 30)

/* A file on disk, standard input, or a member of an archive. */
typedef struct {
    const char *path;
    GBytes *content; /* if not NULL, it is read in place of `path` */
} RaInputFile;

/* Like ra_text_open(), but the file may be compressed with gzip, Zstandard, xz, bzip2 or LZ4. */
RaTextFile *ra_input_open_text(RaInputFile file, const char *encoding,
                               GError **error) RA_MUST_CHECK;

/* The length of `name` without an extension such as .gz. */
size_t ra_length_without_compression(const char *name);

typedef enum { RA_NOT_PACKED, RA_PACKED_STREAM, RA_PACKED_TAR, RA_PACKED_ZIP } RaContainer;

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
