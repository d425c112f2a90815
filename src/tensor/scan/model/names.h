/* Infers a tensor's layer and purpose from its name. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* Finds the layer number, which is the first dot-separated part that is all digits. Returns a
 * pointer to the digits and sets *length, or returns NULL. */
const char *ra_name_layer(const char *name, size_t *length);

/* The name with N in place of the layer number and the expert number. The caller frees it. */
char *ra_name_family(const char *name);

/* Whether the tensor is a trained multiplier, rather than a bias, a mask or a statistic. */
bool ra_name_is_weight(const char *name);

/* Whether the tensor has a row for each token, and so may be padded with unused rows. */
bool ra_name_is_vocabulary(const char *name);

/* Whether the tensor is an attention mask or a clamping limit, where infinity is a valid value. */
bool ra_name_may_be_infinite(const char *name);
