#include "tensor/kld/input/npy.h"

#define MAGIC "\x93NUMPY"

enum { MAGIC_BYTES = sizeof MAGIC - 1, MAX_HEADER_BYTES = 10000 /* numpy.load's own limit */ };

bool ra_npy_recognise(const RaFile *file)
{
    return ra_file_has_at(file, 0, MAGIC);
}

/* Returns the header, which is the text of a Python dictionary. Sets `end` to where the data
 * starts. */
static char *read_dictionary(const RaFile *file, uint64_t *end, GError **error)
{
    uint8_t start[MAGIC_BYTES + 2 + 4];
    if (!ra_file_read(file, 0, start, sizeof start, error))
        return NULL;
    guint version = start[MAGIC_BYTES];
    if (version < 1 || version > 3) {
        ra_fail(error, "version %u of the format is unknown", version);
        return NULL;
    }
    size_t length_bytes = version == 1 ? 2 : 4;
    uint64_t length = ra_little_endian(start + MAGIC_BYTES + 2, length_bytes);
    if (length > MAX_HEADER_BYTES) {
        ra_fail(error, "the stated length is %s bytes, but the limit is %s",
                ra_format_count(length).text, ra_format_count(MAX_HEADER_BYTES).text);
        return NULL;
    }
    *end = MAGIC_BYTES + 2 + length_bytes + length;
    return ra_file_read_new(file, *end - length, length, error);
}

/* Returns what the capture group in `pattern` matches in the value of `key`. Returns NULL unless
 * there is exactly one match. */
static char *find_value(const char *dictionary, const char *key, const char *pattern)
{
    g_autofree char *entry_pattern = g_strdup_printf("['\"]%s['\"] *: *%s", key, pattern);
    g_autoptr(GRegex) regex = g_regex_new(entry_pattern, G_REGEX_RAW, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    if (!g_regex_match(regex, dictionary, 0, &match))
        return NULL;
    g_autofree char *value = g_match_info_fetch(match, 1);
    return g_match_info_next(match, NULL) ? NULL : g_steal_pointer(&value);
}

static bool read_dtype(const char *descr, RaDtype *dtype, GError **error)
{
    static const struct {
        const char *descr;
        RaDtype dtype;
    } types[] = {
        {"<f8", RA_DTYPE_F64}, {"<f4", RA_DTYPE_F32}, {"<f2", RA_DTYPE_F16}, {"<i8", RA_DTYPE_I64},
        {"<u8", RA_DTYPE_U64}, {"<i4", RA_DTYPE_I32}, {"<u4", RA_DTYPE_U32}, {"<i2", RA_DTYPE_I16},
        {"<u2", RA_DTYPE_U16}, {"|i1", RA_DTYPE_I8},  {"|u1", RA_DTYPE_U8},
    };
    if (!descr)
        return ra_fail(error, "descr: expected one plain type, such as '<f4'");
    for (size_t i = 0; i < G_N_ELEMENTS(types); i++) {
        if (g_str_equal(descr, types[i].descr)) {
            *dtype = types[i].dtype;
            return true;
        }
    }
    return ra_fail(error, "descr: expected little-endian floats or integers, found '%s'", descr);
}

static bool read_shape(const char *tuple, RaTensor *tensor, GError **error)
{
    if (!tuple)
        return ra_fail(error, "shape: expected one tuple of whole numbers");
    g_auto(GStrv) sizes = g_strsplit(tuple, ",", -1);
    guint64 bytes = ra_dtype_bits(tensor->dtype) / 8;
    tensor->elements = 1;
    for (char **text = sizes; *text; text++) {
        if (!*g_strstrip(*text) && !text[1])
            break;
        if (tensor->rank == RA_MAX_RANK)
            return ra_fail(error, "shape: there are more than %d dimensions", RA_MAX_RANK);
        guint64 size = 0;
        if (!g_ascii_string_to_unsigned(*text, 10, 0, G_MAXUINT64, &size, NULL) ||
            !g_uint64_checked_mul(&bytes, bytes, size))
            return ra_fail(error, "shape: (%.80s) is not a possible size", tuple);
        tensor->shape[tensor->rank++] = size;
        tensor->elements *= size;
    }
    tensor->bytes = bytes;
    return true;
}

static bool read_fields(const char *dictionary, RaTensor *tensor, GError **error)
{
    g_autofree char *descr = find_value(dictionary, "descr", "['\"]([ -&(-~]{1,20}?)['\"]");
    g_autofree char *order = find_value(dictionary, "fortran_order", "(True|False)");
    g_autofree char *tuple = find_value(dictionary, "shape", "\\(([0-9, ]*)\\)");
    if (!read_dtype(descr, &tensor->dtype, error) || !read_shape(tuple, tensor, error))
        return false;
    if (!order)
        return ra_fail(error, "fortran_order: expected True or False");
    if (g_str_equal(order, "True") && tensor->rank > 1)
        return ra_fail(error, "the array is in Fortran order. Convert it with "
                              "numpy.ascontiguousarray() and save it again");
    return true;
}

RaNpy *ra_npy_read_header(const RaFile *file, GError **error)
{
    g_autofree RaNpy *npy = g_new0(RaNpy, 1);
    RaTensor *tensor = &npy->tensor;
    tensor->shape = npy->shape;
    g_autofree char *dictionary = read_dictionary(file, &tensor->offset, error);
    if (!dictionary || !read_fields(dictionary, tensor, error)) {
        ra_fail_at(error, ".npy header");
        return NULL;
    }
    uint64_t data_bytes = file->size - tensor->offset;
    if (data_bytes > tensor->bytes) {
        ra_fail(error, "%s bytes follow the array",
                ra_format_count(data_bytes - tensor->bytes).text);
        return NULL;
    }
    return g_steal_pointer(&npy);
}
