#include "formats/source.h"

#include "base/text.h"

struct RaSource {
    cJSON *document;
};

RaSource *ra_source_open(const char *path, const RaReadOptions *options, GError **error)
{
    g_autofree char *text = ra_text_read(path, options->encoding, error);
    cJSON *document = text ? ra_json_parse(text, 1, error) : NULL;
    if (!document)
        return NULL;
    RaSource *source = g_new0(RaSource, 1);
    source->document = document;
    return source;
}

void ra_source_free(RaSource *source)
{
    cJSON_Delete(source->document);
    g_free(source);
}

const cJSON *ra_source_document(const RaSource *source)
{
    return source->document;
}
