/* A window of saved logits: a row for each position of some text, a column for each token. */
#pragma once

#include "tensor/safetensors.h"

#define RA_MAX_WINDOWS 100000
#define RA_MAX_POSITIONS 50000000 /* in all windows together */
#define RA_MAX_VOCABULARY 16777216

/* Fails, as in "200,000 windows is past the limit of 100,000". */
bool ra_kld_check_limit(double count, double limit, const char *unit, GError **error) RA_MUST_CHECK;

/* Stands in a list of token ids for one that the file does not give. */
#define RA_NO_TOKEN (-1)

/* A row of llama.cpp's starts with two floats: log-probability = scale * code + floor. */
typedef struct {
    float scale;
    float floor;
} RaCodeScale;

typedef struct {
    char *path;
    guint number;  /* as the user knows it */
    RaDtype dtype; /* a float, or U16 for llama.cpp's codes */
    guint rows;
    guint width;
    uint64_t offset; /* of the first row */
    uint64_t row_bytes;
    guint first_position; /* row r has seen the tokens up to first_position + r */
    GArray *tokens;       /* gint32 for each position, or NULL */
} RaWindow;

static inline bool ra_window_is_llama_base(const RaWindow *window)
{
    return window->dtype == RA_DTYPE_U16;
}

typedef struct {
    GPtrArray *list; /* RaWindow */
    guint positions;
} RaWindowList;

RaWindowList ra_window_list_new(void);
void ra_window_list_clear(RaWindowList *windows);

/* How windows of one size lie in a file, one after another. Nothing in it is trusted. */
typedef struct {
    RaDtype dtype;
    uint64_t count;
    uint64_t rows;
    uint64_t width;
    uint64_t offset;
} RaWindowLayout;

/* Appends the windows, without tokens. Fails past the limits, and if a row is not in the file. */
bool ra_window_list_add(RaWindowList *windows, const RaFile *file, RaWindowLayout layout,
                        GError **error) RA_MUST_CHECK;

/* The same for a tensor of floats shaped [windows, rows, width], [rows, width] or [width]. */
bool ra_window_list_add_tensor(RaWindowList *windows, const RaFile *file, const RaTensor *tensor,
                               GError **error) RA_MUST_CHECK;
