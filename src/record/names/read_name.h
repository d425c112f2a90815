/* Works out what a quantity is from the words of its name. */
#pragma once

#include "record/names/meaning.h"

/* Reads the last keys of a NULL-terminated path. */
RaMeaning ra_name_meaning(const char *const *path);
