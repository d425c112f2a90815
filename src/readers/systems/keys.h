/* Systems whose names are part of the quantities' names: the keys of an object such as
 * {"a": {"acc": 0.7}, "b": {"acc": 0.8}}, the columns of a wide table, or a record's arms. */
#pragma once

#include "formats/merge/part.h"

/* The name by which --by means those keys. */
#define RA_BY_KEY "key"

/* Whether the part has keys that could name systems. With `must_be_clear`, something has to say
 * that they do, since they could as well name tasks. */
bool ra_keys_may_name_systems(const RaPart *part, bool must_be_clear);

/* Replaces the part's run by one in which those keys are values of the row field RA_BY_KEY. */
bool ra_keys_make_field(RaPart *part, GError **error) RA_MUST_CHECK;
