/* A read-only binary file, which any number of threads may read at once. Errors do not name the
 * file. No length in a file is trusted: multiply and add them with g_uint64_checked_mul() and
 * g_uint64_checked_add(), and call ra_file_check_range() before allocating room for them. */
#pragma once

#include "base/error.h"
#include "base/number.h"

#include <stdint.h>

/* For callers to whom a damaged file is a result, and a failed read is not. */
#define RA_FILE_ERROR ra_file_error_quark()
GQuark ra_file_error_quark(void);
typedef enum { RA_FILE_UNREADABLE, RA_FILE_CUT_SHORT } RaFileError;

typedef struct {
    char *path;
    uint64_t size;
    int descriptor;
} RaFile;

/* Only a regular file, or a link to one, will do. */
RaFile *ra_file_open(const char *path, GError **error) RA_MUST_CHECK;
void ra_file_close(RaFile *file);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RaFile, ra_file_close)

/* Fails, saying that the file is cut short, unless it holds `length` bytes from `offset`. */
bool ra_file_check_range(const RaFile *file, uint64_t offset, uint64_t length,
                         GError **error) RA_MUST_CHECK;

/* Reads exactly `length` bytes, or fails. */
bool ra_file_read(const RaFile *file, uint64_t offset, void *out, size_t length,
                  GError **error) RA_MUST_CHECK;

/* The same into a new buffer, with a NUL after the bytes. The caller limits `length`. */
char *ra_file_read_new(const RaFile *file, uint64_t offset, size_t length,
                       GError **error) RA_MUST_CHECK;

/* Whether the bytes at `offset` are those of `magic`. */
bool ra_file_has_at(const RaFile *file, uint64_t offset, const char *magic);

/* What a download left in place of the file, such as "a Git LFS pointer...", or NULL. */
const char *ra_file_failed_download(const RaFile *file);

/* What a file that should hold tensors is instead: the same, or a format that is not read. */
const char *ra_file_stand_in(const RaFile *file);

/* A size or count from a file, as a message shows it: "2,859". */
static inline RaNumberText ra_counted(uint64_t count)
{
    return ra_number_count((double)count);
}

/* An unsigned little-endian number of 1 to 8 bytes, at any alignment. */
static inline uint64_t ra_little_endian(const void *bytes, size_t width)
{
    uint64_t value = 0;
    for (size_t i = 0; i < width; i++)
        value |= (uint64_t)((const uint8_t *)bytes)[i] << (8 * i);
    return value;
}

/* The same for inner loops, where each is one load. */
static inline uint16_t ra_load_u16(const uint8_t *bytes)
{
    return (uint16_t)(bytes[0] | bytes[1] << 8);
}

static inline uint32_t ra_load_u32(const uint8_t *bytes)
{
    return bytes[0] | (uint32_t)bytes[1] << 8 | (uint32_t)bytes[2] << 16 | (uint32_t)bytes[3] << 24;
}
