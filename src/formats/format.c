#include "formats/format.h"

/* The most particular come first. */
static const RaFormat *const formats[] = {
    &ra_format_record,
};

const RaFormat *ra_format_find(const RaSource *source)
{
    for (size_t i = 0; i < G_N_ELEMENTS(formats); i++)
        if (formats[i]->recognises(source))
            return formats[i];
    return NULL;
}
