/* What the name of a file in a directory suggests. Names are paths inside the directory. */
#pragma once

#include "record/names/vocabulary.h"

/* The last extension with its dot, or "". It points into `name`. */
const char *ra_file_extension(const char *name);

bool ra_file_has_extension(const char *name, RaNameListId extensions);

/* Whether a word of the name, without its folders, is in the list. */
bool ra_file_name_has_word(const char *name, RaNameListId words);

bool ra_file_is_named_as_log(const char *name);
bool ra_file_is_named_as_document(const char *name);
bool ra_file_is_named_as_configuration(const char *name);

/* Whether the name is that of a model's weights or tokenizer. */
bool ra_file_is_named_as_model(const char *name);
