/* What a tensor's name says about it. */
#pragma once

#include <glib.h>
#include <stdbool.h>

/* The first whole number between dots, which is the layer's: its digits and *length, or NULL. */
const char *ra_name_layer(const char *name, size_t *length);

/* The name with N for the number of the layer and of the expert. The caller frees it. */
char *ra_name_family(const char *name);

/* Whether it was trained and multiplies something: not a bias, a mask or a statistic. */
bool ra_name_is_weight(const char *name);

/* Whether it has a row for each token, and so may be padded with unused rows. */
bool ra_name_is_vocabulary(const char *name);

/* Whether it is an attention mask or a limit to clamp to, for which infinity is a proper value. */
bool ra_name_may_be_infinite(const char *name);
