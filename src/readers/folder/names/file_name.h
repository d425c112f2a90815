/* What the name of a file in a directory suggests. Names are paths inside the directory. */
#pragma once

#include "record/names/vocabulary.h"

/* The last extension with its dot, or "". It points into `name`. */
const char *ra_file_extension(const char *name);

/* The name without its folders and extension. The caller frees it. */
char *ra_file_stem(const char *name);

bool ra_file_is_markdown(const char *name);
bool ra_file_has_extension(const char *name, RaNameListId extensions);

/* Whether a word of the name, without its folders, is in the list. */
bool ra_file_name_has_word(const char *name, RaNameListId words);

bool ra_file_is_named_as_log(const char *name);
bool ra_file_is_named_as_document(const char *name);
bool ra_file_is_named_as_configuration(const char *name);

/* Whether the last word only may mean a configuration, as in with_spec.json and maze_env.json. */
bool ra_file_name_is_vague(const char *name);

/* Whether the name is just what was measured, as in model.yaml, or is in a folder of settings. */
bool ra_file_describes_a_subject(const char *name);

/* Whether the name is that of a model's weights or tokenizer. */
bool ra_file_is_named_as_model(const char *name);
