#include "tensor/safetensors.h"

#include "base/json/json.h"

#include <math.h>

#define LENGTH_BYTES 8

static const struct {
    const char *name;
    unsigned bits;
} dtypes[] = {
    [RA_DTYPE_F64] = {"F64", 64},
    [RA_DTYPE_F32] = {"F32", 32},
    [RA_DTYPE_F16] = {"F16", 16},
    [RA_DTYPE_BF16] = {"BF16", 16},
    [RA_DTYPE_F8_E5M2] = {"F8_E5M2", 8},
    [RA_DTYPE_F8_E4M3] = {"F8_E4M3", 8},
    [RA_DTYPE_F8_E5M2FNUZ] = {"F8_E5M2FNUZ", 8},
    [RA_DTYPE_F8_E4M3FNUZ] = {"F8_E4M3FNUZ", 8},
    [RA_DTYPE_F8_E8M0] = {"F8_E8M0", 8},
    [RA_DTYPE_F6_E2M3] = {"F6_E2M3", 6},
    [RA_DTYPE_F6_E3M2] = {"F6_E3M2", 6},
    [RA_DTYPE_F4] = {"F4", 4},
    [RA_DTYPE_C64] = {"C64", 64},
    [RA_DTYPE_I64] = {"I64", 64},
    [RA_DTYPE_U64] = {"U64", 64},
    [RA_DTYPE_I32] = {"I32", 32},
    [RA_DTYPE_U32] = {"U32", 32},
    [RA_DTYPE_I16] = {"I16", 16},
    [RA_DTYPE_U16] = {"U16", 16},
    [RA_DTYPE_I8] = {"I8", 8},
    [RA_DTYPE_U8] = {"U8", 8},
    [RA_DTYPE_BOOL] = {"BOOL", 8},
    [RA_DTYPE_UNKNOWN] = {"unknown", 0},
};

const char *ra_dtype_name(RaDtype dtype)
{
    return dtypes[dtype].name;
}

unsigned ra_dtype_bits(RaDtype dtype)
{
    return dtypes[dtype].bits;
}

static bool read_dtype(const cJSON *node, RaDtype *dtype, GError **error)
{
    for (size_t i = 0; i < RA_DTYPE_UNKNOWN; i++) {
        if (g_strcmp0(cJSON_GetStringValue(node), dtypes[i].name) == 0) {
            *dtype = (RaDtype)i;
            return true;
        }
    }
    *dtype = RA_DTYPE_UNKNOWN;
    return cJSON_IsString(node) || ra_json_expected(node, "a name such as \"F32\"", error);
}

/* cJSON stores numbers as doubles, which are exact below 2^53. */
static bool read_size(const cJSON *node, uint64_t *size, GError **error)
{
    double value = cJSON_IsNumber(node) ? node->valuedouble : -1;
    if (value < 0 || value >= 0x1p53 || value != floor(value))
        return ra_json_expected(node, "a whole number from 0 to 2^53", error);
    *size = (uint64_t)value;
    return true;
}

static bool read_shape(const cJSON *list, RaTensor *tensor, GError **error)
{
    if (!cJSON_IsArray(list))
        return ra_json_expected(list, "a list", error);
    int rank = cJSON_GetArraySize(list);
    if (rank > RA_MAX_RANK)
        return ra_fail(error, "has %d dimensions, and the limit is %d", rank, RA_MAX_RANK);
    tensor->shape = g_new0(uint64_t, (size_t)rank);
    guint64 elements = 1;
    for (const cJSON *node = list->child; node; node = node->next) {
        uint64_t *size = &tensor->shape[tensor->rank++];
        if (!read_size(node, size, error))
            return false;
        if (!g_uint64_checked_mul(&elements, elements, *size))
            return ra_fail(error, "has more elements than any file could hold");
    }
    tensor->elements = elements;
    return true;
}

static bool read_range(const cJSON *list, uint64_t data_start, RaTensor *tensor, GError **error)
{
    uint64_t start = 0;
    uint64_t end = 0;
    if (!cJSON_IsArray(list) || cJSON_GetArraySize(list) != 2)
        return ra_fail(error, "expected [start, end]");
    if (!read_size(list->child, &start, error) || !read_size(list->child->next, &end, error))
        return false;
    if (end < start)
        return ra_fail(error, "the end comes before the start");
    tensor->offset = data_start + start;
    tensor->bytes = end - start;
    if (tensor->dtype == RA_DTYPE_UNKNOWN)
        return true;
    guint64 bits = 0;
    if (!g_uint64_checked_mul(&bits, tensor->elements, ra_dtype_bits(tensor->dtype)) ||
        bits != 8 * tensor->bytes)
        return ra_fail(error, "%s bytes is not the size of %s elements of %s",
                       ra_format_count(tensor->bytes).text, ra_format_count(tensor->elements).text,
                       ra_dtype_name(tensor->dtype));
    return true;
}

static bool read_tensor(const cJSON *entry, uint64_t data_start, RaTensor *tensor, GError **error)
{
    tensor->name = g_strdup(entry->string);
    if (!cJSON_IsObject(entry))
        return ra_json_expected(entry, "an object", error);
    if (!read_dtype(ra_json_get(entry, "dtype"), &tensor->dtype, error))
        return ra_fail_at(error, "dtype");
    if (!read_shape(ra_json_get(entry, "shape"), tensor, error))
        return ra_fail_at(error, "shape");
    return read_range(ra_json_get(entry, "data_offsets"), data_start, tensor, error) ||
           ra_fail_at(error, "data_offsets");
}

/* The metadata is not used here, but the safetensors library rejects any value that is not a
 * string. */
static bool check_metadata(const cJSON *object, GError **error)
{
    if (!cJSON_IsObject(object) && !cJSON_IsNull(object))
        return ra_json_expected(object, "an object", error);
    for (const cJSON *node = object->child; node; node = node->next)
        if (!cJSON_IsString(node))
            return ra_json_expected(node, "a string", error) ||
                   ra_fail_at(error, "%s", node->string);
    return true;
}

static bool read_entries(const cJSON *root, uint64_t data_start, RaSafetensors *header,
                         GError **error)
{
    for (const cJSON *entry = root->child; entry; entry = entry->next) {
        if (g_str_equal(entry->string, "__metadata__")) {
            if (!check_metadata(entry, error))
                return ra_fail_at(error, "__metadata__");
            continue;
        }
        GArray *tensors = g_array_set_size(header->tensors, header->tensors->len + 1);
        RaTensor *tensor = &g_array_index(tensors, RaTensor, tensors->len - 1);
        if (!read_tensor(entry, data_start, tensor, error))
            return ra_fail_at(error, "tensor %s", entry->string);
    }
    return true;
}

static int compare_ranges(const void *left, const void *right)
{
    const RaTensor *a = left;
    const RaTensor *b = right;
    if (a->offset != b->offset)
        return a->offset < b->offset ? -1 : 1;
    return (a->bytes > b->bytes) - (a->bytes < b->bytes);
}

/* Checks that the tensors follow one another with no gap or overlap, and indexes them by name. */
static bool check_layout(RaSafetensors *header, uint64_t data_start, GError **error)
{
    g_array_sort(header->tensors, compare_ranges);
    header->end = data_start;
    for (guint i = 0; i < header->tensors->len; i++) {
        RaTensor *tensor = &g_array_index(header->tensors, RaTensor, i);
        if (tensor->offset != header->end)
            return ra_fail(error, "tensor %s: %s", tensor->name,
                           tensor->offset < header->end ? "its data overlaps another tensor's"
                                                        : "there is a gap before its data");
        header->end += tensor->bytes;
        g_hash_table_insert(header->by_name, tensor->name, tensor);
    }
    return true;
}

bool ra_safetensors_recognise(const RaFile *file)
{
    uint8_t start[LENGTH_BYTES + 1];
    return ra_file_read(file, 0, start, sizeof start, NULL) && start[LENGTH_BYTES] == '{' &&
           ra_little_endian(start, LENGTH_BYTES) <= UINT32_MAX;
}

static cJSON *parse_header(const RaFile *file, uint64_t *data_start, GError **error)
{
    uint8_t start[LENGTH_BYTES];
    if (!ra_file_read(file, 0, start, sizeof start, error))
        return NULL;
    uint64_t length = ra_little_endian(start, LENGTH_BYTES);
    if (length > RA_MAX_SAFETENSORS_HEADER) {
        ra_fail(error, "claims %s bytes, and the format's limit is %s",
                ra_format_count(length).text, ra_format_count(RA_MAX_SAFETENSORS_HEADER).text);
        return NULL;
    }
    g_autofree char *text = ra_file_read_new(file, LENGTH_BYTES, length, error);
    if (!text)
        return NULL;
    if (!g_utf8_validate_len(text, length, NULL)) {
        ra_fail(error, "is not UTF-8 text");
        return NULL;
    }
    *data_start = LENGTH_BYTES + length;
    return ra_json_parse(text, RA_FIRST_LINE, error);
}

static void clear_tensor(void *data)
{
    RaTensor *tensor = data;
    g_free(tensor->name);
    g_free(tensor->shape);
}

RaSafetensors *ra_safetensors_read_header_any_dtype(const RaFile *file, GError **error)
{
    g_autoptr(RaSafetensors) header = g_new0(RaSafetensors, 1);
    header->tensors = g_array_new(FALSE, TRUE, sizeof(RaTensor));
    g_array_set_clear_func(header->tensors, clear_tensor);
    header->by_name = g_hash_table_new(g_str_hash, g_str_equal);

    uint64_t data_start = 0;
    g_autoptr(cJSON) root = parse_header(file, &data_start, error);
    if (root && read_entries(root, data_start, header, error) &&
        check_layout(header, data_start, error))
        return g_steal_pointer(&header);
    ra_fail_at(error, "safetensors header");
    return NULL;
}

RaSafetensors *ra_safetensors_read_header(const RaFile *file, GError **error)
{
    g_autoptr(RaSafetensors) header = ra_safetensors_read_header_any_dtype(file, error);
    for (guint i = 0; header && i < header->tensors->len; i++) {
        const RaTensor *tensor = &g_array_index(header->tensors, RaTensor, i);
        if (tensor->dtype == RA_DTYPE_UNKNOWN) {
            ra_fail(error,
                    "safetensors header: tensor %s: dtype: is not a type that this version knows",
                    tensor->name);
            return NULL;
        }
    }
    return g_steal_pointer(&header);
}

bool ra_safetensors_check_size(const RaSafetensors *header, const RaFile *file, GError **error)
{
    if (file->size > header->end)
        return ra_fail(error, "%s bytes follow the last tensor",
                       ra_format_count(file->size - header->end).text);
    for (guint i = 0; i < header->tensors->len; i++) {
        const RaTensor *tensor = &g_array_index(header->tensors, RaTensor, i);
        if (tensor->offset + tensor->bytes > file->size)
            return ra_file_check_range(file, 0, header->end, error) ||
                   ra_fail_at(error, "tensor %s", tensor->name);
    }
    return true;
}

void ra_safetensors_free(RaSafetensors *header)
{
    if (!header)
        return;
    g_hash_table_unref(header->by_name);
    g_array_unref(header->tensors);
    g_free(header);
}

const RaTensor *ra_safetensors_find(const RaSafetensors *header, const char *name)
{
    return g_hash_table_lookup(header->by_name, name);
}

const RaTensor *ra_safetensors_find_first(const RaSafetensors *header, const char *const *names)
{
    const RaTensor *tensor = NULL;
    for (; *names && !tensor; names++)
        tensor = ra_safetensors_find(header, *names);
    return tensor;
}
