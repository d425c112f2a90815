/* A window is a piece of text that a model processed in one pass. Its saved logits have one row for
 * each position and one column for each token of the vocabulary. */
#pragma once

#include "tensor/safetensors.h"

#define RA_MAX_WINDOWS 100000
#define RA_MAX_POSITIONS 50000000 /* in all windows together */
#define RA_MAX_VOCABULARY 16777216

/* Fails if `count` exceeds `limit`. `unit` is a plural noun for the error, such as "windows". */
bool ra_kld_check_limit(double count, double limit, const char *unit, GError **error) RA_MUST_CHECK;

/* The placeholder for a token id that the file does not give. */
#define RA_NO_TOKEN (-1)

/* A llama.cpp base file stores each log-probability as a 16-bit integer, called a code. Each row
 * starts with these two floats, and log-probability = scale * code + floor. Log-probabilities below
 * the floor are clamped: they are stored as the floor. */
typedef struct {
    float scale;
    float floor;
} RaCodeScale;

typedef struct {
    char *path;
    guint number;  /* the number shown in messages and reports */
    RaDtype dtype; /* a float type, or U16 in a llama.cpp base file */
    guint rows;
    guint width;
    uint64_t offset; /* of the first row */
    uint64_t row_bytes;
    guint first_position; /* row r is the output for the token at first_position + r */
    GArray *tokens;       /* gint32 for each position, or NULL */
} RaWindow;

static inline bool ra_window_is_llama_base(const RaWindow *window)
{
    return window->dtype == RA_DTYPE_U16;
}

typedef struct {
    GPtrArray *list; /* RaWindow */
    guint positions; /* the total number of rows */
} RaWindowList;

RaWindowList ra_window_list_new(void);
void ra_window_list_clear(RaWindowList *windows);

/* Describes equal-sized windows stored consecutively in a file. The values come from the file, and
 * have not been validated. */
typedef struct {
    RaDtype dtype;
    uint64_t count;
    uint64_t rows;
    uint64_t width;
    uint64_t offset;
} RaWindowLayout;

/* Appends the windows, without token ids. Fails if they exceed a limit or the file is too short. */
bool ra_window_list_add(RaWindowList *windows, const RaFile *file, RaWindowLayout layout,
                        GError **error) RA_MUST_CHECK;

/* Appends the windows in a tensor of floats shaped [windows, rows, width], [rows, width] or
 * [width]. */
bool ra_window_list_add_tensor(RaWindowList *windows, const RaFile *file, const RaTensor *tensor,
                               GError **error) RA_MUST_CHECK;
