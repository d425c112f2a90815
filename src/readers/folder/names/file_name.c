#include "readers/folder/names/file_name.h"

#include "base/words.h"
#include "record/context.h"

#include <string.h>

static const char *base_name(const char *name)
{
    const char *slash = strrchr(name, '/');
    return slash ? slash + 1 : name;
}

const char *ra_file_extension(const char *name)
{
    const char *dot = strrchr(base_name(name), '.');
    return dot ? dot : name + strlen(name);
}

char *ra_file_stem(const char *name)
{
    const char *base = base_name(name);
    return g_strndup(base, (gsize)(ra_file_extension(name) - base));
}

bool ra_file_is_markdown(const char *name)
{
    return g_ascii_strcasecmp(ra_file_extension(name), ".md") == 0;
}

bool ra_file_has_extension(const char *name, RaNameListId extensions)
{
    return ra_name_in(ra_file_extension(name), extensions);
}

bool ra_file_name_has_word(const char *name, RaNameListId words)
{
    g_auto(GStrv) all = ra_split_words(base_name(name));
    for (char **word = all; *word; word++)
        if (ra_name_in(*word, words))
            return true;
    return false;
}

bool ra_file_is_named_as_log(const char *name)
{
    /* PBS and Grid Engine write job.o1234 and job.e1234. */
    const char *extension = ra_file_extension(name);
    bool is_job_stream = strlen(extension) > 2 && strchr("oe", extension[1]) &&
                         !extension[2 + strspn(extension + 2, "0123456789")];
    bool is_in_log_folder = g_str_has_prefix(name, "logs/") || strstr(name, "/logs/");
    return !ra_file_has_extension(name, RA_NAMES_DATA_EXTENSION) &&
           (is_job_stream || is_in_log_folder || ra_file_name_has_word(name, RA_NAMES_LOG_FILE));
}

/* The words of the name without its folders and extension. The caller frees them. */
static char **stem_words(const char *name)
{
    g_autofree char *stem = ra_file_stem(name);
    return ra_split_words(stem);
}

bool ra_file_is_named_as_document(const char *name)
{
    g_auto(GStrv) words = stem_words(name);
    return words[0] && ra_name_in(words[0], RA_NAMES_DOCUMENT_FILE) &&
           !ra_file_has_extension(name, RA_NAMES_DATA_EXTENSION) && !g_str_has_suffix(name, ".tsv");
}

bool ra_file_is_named_as_configuration(const char *name)
{
    g_auto(GStrv) words = stem_words(name);
    return words[0] && ra_name_in(words[g_strv_length(words) - 1], RA_NAMES_CONFIGURATION_FILE) &&
           !ra_file_name_has_word(name, RA_NAMES_RESULT_FILE);
}

bool ra_file_name_is_vague(const char *name)
{
    g_auto(GStrv) words = stem_words(name);
    guint count = g_strv_length(words);
    return count > 1 && ra_name_in(words[count - 1], RA_NAMES_VAGUE_CONFIGURATION_FILE);
}

bool ra_file_describes_a_subject(const char *name)
{
    g_autofree char *stem = ra_file_stem(name);
    g_autofree char *path = g_path_get_dirname(name);
    RaRole role = ra_context_role(stem);
    return (role != RA_ROLE_SETTING && role != RA_ROLE_INCIDENTAL && !strpbrk(stem, "-_.")) ||
           ra_name_in(base_name(path), RA_NAMES_CONFIGURATION_FILE);
}

bool ra_file_is_named_as_model(const char *name)
{
    return ra_name_in(base_name(name), RA_NAMES_MODEL_FILE) ||
           (ra_file_has_extension(name, RA_NAMES_MODEL_EXTENSION) &&
            !ra_file_name_has_word(name, RA_NAMES_RESULT_FILE));
}
