/* A read-only binary file that any number of threads may read at once. Errors do not name the file.
 *
 * Never trust a length read from a file. Combine lengths with g_uint64_checked_mul() and
 * g_uint64_checked_add(), and call ra_file_check_range() before allocating memory for them. */
#pragma once

#include "base/error.h"
#include "base/number.h"

#include <stdint.h>

/* These codes let a caller distinguish a damaged file from a failed read. */
#define RA_FILE_ERROR ra_file_error_quark()
GQuark ra_file_error_quark(void);
typedef enum { RA_FILE_UNREADABLE, RA_FILE_CUT_SHORT } RaFileError;

typedef struct {
    char *path;
    uint64_t size;
    int descriptor;
} RaFile;

/* Fails unless `path` is a regular file or a link to one. */
RaFile *ra_file_open(const char *path, GError **error) RA_MUST_CHECK;
void ra_file_close(RaFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaFile, ra_file_close)

/* Fails with RA_FILE_CUT_SHORT unless the file has `length` bytes starting at `offset`. */
bool ra_file_check_range(const RaFile *file, uint64_t offset, uint64_t length,
                         GError **error) RA_MUST_CHECK;

/* Reads exactly `length` bytes, or fails. */
bool ra_file_read(const RaFile *file, uint64_t offset, void *out, size_t length,
                  GError **error) RA_MUST_CHECK;

/* Reads into a new buffer and appends a NUL. The caller must limit `length`. */
char *ra_file_read_new(const RaFile *file, uint64_t offset, size_t length,
                       GError **error) RA_MUST_CHECK;

/* Whether the file has the string `magic` at `offset`. */
bool ra_file_has_at(const RaFile *file, uint64_t offset, const char *magic);

/* What a file often turns out to be when it is not the tensor file that was expected. */
typedef enum {
    RA_CONTENT_UNKNOWN,
    RA_CONTENT_ZIP,
    RA_CONTENT_EMPTY,
    RA_CONTENT_LFS_POINTER,
    RA_CONTENT_WEB_PAGE,
    RA_CONTENT_SERVER_ERROR,
} RaFileContent;

RaFileContent ra_file_identify(const RaFile *file);

/* The result of ra_file_identify() as a phrase that follows "is" in an error message, or NULL for
 * RA_CONTENT_UNKNOWN. */
const char *ra_file_describe_content(const RaFile *file);

/* Formats a size or count for a message, such as "2,859". */
static inline RaNumberText ra_format_count(uint64_t count)
{
    return ra_number_count((double)count);
}

/* Reads an unsigned little-endian number of 1 to 8 bytes, at any alignment. */
static inline uint64_t ra_little_endian(const void *bytes, size_t width)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value |= (uint64_t)((const uint8_t *)bytes)[i] << (8 * i);
    return value;
}

/* Fixed-width versions for inner loops. Each compiles to one load. */
static inline uint16_t ra_load_u16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline uint32_t ra_load_u32(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}
