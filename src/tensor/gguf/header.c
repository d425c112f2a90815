#include "tensor/gguf/header.h"

#include <inttypes.h>

G_DEFINE_QUARK(ra_gguf_error, ra_gguf_error)

enum { MAX_KEY_LENGTH = 65535 };

/* The fewest bytes that a metadata entry and a tensor entry can take in the header. */
enum { MIN_KEY_BYTES = 13, MIN_TENSOR_BYTES = 24 };

/* Ids of metadata value types. */
enum { TYPE_U32 = 4, TYPE_STRING = 8, TYPE_ARRAY = 9 };

/* Larger than any file, but small enough that adding a few such sizes cannot overflow. */
#define MAX_SIZE ((uint64_t)1 << 60)

/* The types of metadata values, indexed by type id. A string takes at least the 8 bytes of its
 * length. */
static const struct {
    unsigned bytes;
    bool is_integer;
} value_types[] = {{1, true},  {1, true},  {2, true},  {2, true}, {4, true}, {4, true}, {4, false},
                   {1, false}, {8, false}, {0, false}, {8, true}, {8, true}, {8, false}};

/* Reads are buffered, because a vocabulary has hundreds of thousands of short strings. */
typedef struct {
    const RaFile *file;
    uint64_t position;
    uint64_t buffer_start;
    size_t buffer_length;
    uint8_t buffer[MAX_KEY_LENGTH + 1];
} Reader;

G_GNUC_PRINTF(3, 4)
static bool fail_damaged(GError **error, RaGgufError code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(RA_GGUF_ERROR, (int)code, format, arguments));
    va_end(arguments);
    return false;
}

static bool check_fits(const Reader *reader, uint64_t count, unsigned item_bytes, const char *items,
                       GError **error)
{
    uint64_t remaining = reader->file->size - reader->position;
    return count <= remaining / item_bytes ||
           fail_damaged(error, RA_GGUF_CUT_SHORT, "%s %s cannot fit in the %s bytes after byte %s",
                        ra_format_count(count).text, items, ra_format_count(remaining).text,
                        ra_format_count(reader->position).text);
}

/* The next `length` bytes, which stay valid until the next call. */
static const uint8_t *read_bytes(Reader *reader, size_t length, GError **error)
{
    if (reader->position + length > reader->buffer_start + reader->buffer_length) {
        if (!check_fits(reader, length, 1, "more bytes", error))
            return NULL;
        reader->buffer_start = reader->position;
        reader->buffer_length = MIN(sizeof reader->buffer, reader->file->size - reader->position);
        if (!ra_file_read(reader->file, reader->position, reader->buffer, reader->buffer_length,
                          error))
            return NULL;
    }
    reader->position += length;
    return reader->buffer + (reader->position - length - reader->buffer_start);
}

static bool read_number(Reader *reader, size_t width, uint64_t *value, GError **error)
{
    const uint8_t *bytes = read_bytes(reader, width, error);
    *value = bytes ? ra_little_endian(bytes, width) : 0;
    return bytes != NULL;
}

static char *read_name(Reader *reader, unsigned min_length, unsigned max_length, GError **error)
{
    uint64_t length;
    if (!read_number(reader, 8, &length, error))
        return NULL;
    if (length < min_length || length > max_length) {
        fail_damaged(error, RA_GGUF_MALFORMED, "the name has %s bytes, but must have %u to %u",
                     ra_format_count(length).text, min_length, max_length);
        return NULL;
    }
    const char *bytes = (const char *)read_bytes(reader, length, error);
    if (bytes && !g_utf8_validate_len(bytes, length, NULL)) {
        fail_damaged(error, RA_GGUF_MALFORMED, "the name is not UTF-8 text");
        return NULL;
    }
    return bytes ? g_strndup(bytes, length) : NULL;
}

static bool skip_values(Reader *reader, uint64_t type, uint64_t count, GError **error)
{
    if (type >= G_N_ELEMENTS(value_types) || type == TYPE_ARRAY)
        return fail_damaged(error, RA_GGUF_MALFORMED, "a value cannot have type %" PRIu64, type);
    if (!check_fits(reader, count, value_types[type].bytes, "values", error))
        return false;
    if (type != TYPE_STRING) {
        reader->position += count * value_types[type].bytes;
        return true;
    }
    for (uint64_t length; count > 0; count--) {
        if (!read_number(reader, 8, &length, error) ||
            (length > reader->file->size - reader->position &&
             !check_fits(reader, length, 1, "bytes of text", error)))
            return false;
        reader->position += length;
    }
    return true;
}

static bool read_value(Reader *reader, const char *key, RaGguf *header, GError **error)
{
    uint64_t type;
    uint64_t value;
    if (!read_number(reader, 4, &type, error))
        return false;
    bool is_alignment = g_str_equal(key, "general.alignment");
    if (is_alignment && type != TYPE_U32)
        return fail_damaged(error, RA_GGUF_MALFORMED, "is not a 32-bit unsigned number");
    if (type == TYPE_ARRAY)
        return read_number(reader, 4, &type, error) && read_number(reader, 8, &value, error) &&
               skip_values(reader, type, value, error);
    if (type == TYPE_STRING && g_str_equal(key, "general.architecture"))
        return (header->architecture = read_name(reader, 0, MAX_KEY_LENGTH, error)) != NULL;
    if (type >= G_N_ELEMENTS(value_types) || !value_types[type].is_integer)
        return skip_values(reader, type, 1, error);

    if (!read_number(reader, value_types[type].bytes, &value, error))
        return false;
    if (is_alignment && (value == 0 || (value & (value - 1)) != 0))
        return fail_damaged(error, RA_GGUF_MALFORMED, "%" PRIu64 " is not a power of two", value);
    g_hash_table_insert(header->keys, g_strdup(key), g_memdup2(&value, sizeof value));
    return true;
}

/* The limit is checked entry by entry, so that a corrupt count is reported as damage and not as a
 * file that is too large. */
static bool check_limit(uint64_t index, const char *items, GError **error)
{
    return index < RA_MAX_GGUF_ENTRIES ||
           ra_fail(error, "has more %s than the limit of %s", items, ra_format_count(index).text);
}

static bool read_keys(Reader *reader, uint64_t count, RaGguf *header, GError **error)
{
    for (uint64_t i = 0; i < count; i++) {
        if (!check_limit(i, "keys", error))
            return false;
        char *key = read_name(reader, 1, MAX_KEY_LENGTH, error);
        if (!key)
            return ra_fail_at(error, "key %" PRIu64, i + 1);
        if (!g_hash_table_replace(header->keys, key, NULL))
            return fail_damaged(error, RA_GGUF_MALFORMED, "key %s appears twice", key);
        if (!read_value(reader, key, header, error))
            return ra_fail_at(error, "key %s", key);
    }
    return true;
}

static bool read_shape(Reader *reader, RaGgufTensor *tensor, GError **error)
{
    uint64_t rank;
    if (!read_number(reader, 4, &rank, error))
        return false;
    if (rank > RA_MAX_GGUF_RANK)
        return fail_damaged(error, RA_GGUF_MALFORMED, "has %s dimensions, but the format allows %d",
                            ra_format_count(rank).text, RA_MAX_GGUF_RANK);
    tensor->rank = (guint)rank;
    guint64 elements = 1;
    while (rank-- > 0) {
        if (!read_number(reader, 8, &tensor->shape[rank], error))
            return false;
        if (!g_uint64_checked_mul(&elements, elements, tensor->shape[rank]) ||
            MAX(elements, tensor->shape[rank]) > MAX_SIZE / 8)
            return fail_damaged(error, RA_GGUF_MALFORMED,
                                "has more elements than any file could hold");
    }
    tensor->elements = elements;
    return true;
}

static bool read_tensor(Reader *reader, RaGgufTensor *tensor, GError **error)
{
    uint64_t type_id;
    if (!read_shape(reader, tensor, error) || !read_number(reader, 4, &type_id, error) ||
        !read_number(reader, 8, &tensor->offset, error))
        return false;
    tensor->type_id = (uint32_t)type_id;
    const RaType *type = tensor->type = ra_type_of_ggml(tensor->type_id);
    if (!type)
        return true;
    uint64_t row = tensor->rank > 0 ? tensor->shape[tensor->rank - 1] : 1;
    if (row % type->block_values != 0)
        return fail_damaged(error, RA_GGUF_MALFORMED,
                            "a row of %s values does not divide into %s blocks",
                            ra_format_count(row).text, type->name);
    tensor->bytes = ra_type_bytes(type, tensor->elements);
    return true;
}

static bool read_tensors(Reader *reader, uint64_t count, GArray *tensors, GError **error)
{
    g_autoptr(GHashTable) names = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < count; i++) {
        if (!check_limit(i, "tensors", error))
            return false;
        RaGgufTensor *tensor = &g_array_index(g_array_set_size(tensors, i + 1), RaGgufTensor, i);
        tensor->name = read_name(reader, 1, RA_MAX_GGUF_NAME, error);
        if (!tensor->name)
            return ra_fail_at(error, "tensor %u", i + 1);
        if (!g_hash_table_add(names, tensor->name))
            return fail_damaged(error, RA_GGUF_MALFORMED, "tensor %s appears twice", tensor->name);
        if (!read_tensor(reader, tensor, error))
            return ra_fail_at(error, "tensor %s", tensor->name);
    }
    return true;
}

static uint64_t align_up(uint64_t size, uint64_t alignment)
{
    return MIN((size + alignment - 1) & ~(alignment - 1), MAX_SIZE);
}

/* Each tensor should start where the previous tensor ends. One wrong size shifts all later offsets,
 * so an offset is also accepted if it follows from the previous stated offset. That way one fault
 * is reported for one tensor. */
static void compute_offsets(RaGguf *header, uint64_t header_bytes)
{
    uint64_t alignment = ra_gguf_number(header, "general.alignment", 32);
    uint64_t expected = 0;
    uint64_t after_stated = 0;
    bool is_previous_size_known = true;
    for (guint i = 0; i < header->tensors->len; i++) {
        RaGgufTensor *tensor = &g_array_index(header->tensors, RaGgufTensor, i);
        uint64_t stated = MIN(tensor->offset, MAX_SIZE);
        if (stated == after_stated || (!is_previous_size_known && stated > expected))
            expected = align_up(stated, alignment);
        tensor->expected_offset = expected;
        expected = align_up(expected + tensor->bytes, alignment);
        after_stated = align_up(stated + tensor->bytes, alignment);
        is_previous_size_known = tensor->type != NULL;
    }
    header->data_start = align_up(header_bytes, alignment);
    header->end = is_previous_size_known ? header->data_start + expected : 0;
}

static bool check_version(Reader *reader, GError **error)
{
    uint64_t stated;
    if (!read_bytes(reader, 4, error) || !read_number(reader, 4, &stated, error))
        return false;
    guint version = (guint)stated;
    guint swapped = GUINT32_SWAP_LE_BE(version);
    if (swapped == 2 || swapped == 3)
        return ra_fail(error, "is big-endian. Convert a copy with gguf-convert-endian");
    if (version == 0 || version > 255)
        return fail_damaged(error, RA_GGUF_MALFORMED, "%u is not a valid version", version);
    return version == 2 || version == 3 ||
           ra_fail(error, "is version %u, but only 2 and 3 can be read", version);
}

bool ra_gguf_recognise(const RaFile *file)
{
    return ra_file_has_at(file, 0, "GGUF");
}

static void clear_tensor(void *tensor)
{
    g_free(((RaGgufTensor *)tensor)->name);
}

RaGguf *ra_gguf_read_header(const RaFile *file, GError **error)
{
    g_autoptr(RaGguf) header = g_new0(RaGguf, 1);
    header->tensors = g_array_new(FALSE, TRUE, sizeof(RaGgufTensor));
    g_array_set_clear_func(header->tensors, clear_tensor);
    header->keys = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    g_autofree Reader *reader = g_new0(Reader, 1);
    reader->file = file;

    uint64_t tensors;
    uint64_t keys;
    if (!check_version(reader, error) || !read_number(reader, 8, &tensors, error) ||
        !read_number(reader, 8, &keys, error) ||
        !check_fits(reader, tensors, MIN_TENSOR_BYTES, "tensors", error) ||
        !check_fits(reader, keys, MIN_KEY_BYTES, "keys", error) ||
        !read_keys(reader, keys, header, error) ||
        !read_tensors(reader, tensors, header->tensors, error)) {
        ra_fail_at(error, "GGUF header");
        return NULL;
    }
    compute_offsets(header, reader->position);
    return g_steal_pointer(&header);
}

void ra_gguf_free(RaGguf *header)
{
    if (!header)
        return;
    g_array_unref(header->tensors);
    g_hash_table_unref(header->keys);
    g_free(header->architecture);
    g_free(header);
}

uint64_t ra_gguf_number(const RaGguf *header, const char *key, uint64_t fallback)
{
    const uint64_t *value = g_hash_table_lookup(header->keys, key);
    return value ? *value : fallback;
}
