/* Renderings of a comparison of logits. */
#pragma once

#include "document/svg/svg.h"
#include "tensor/kld/kld.h"

typedef void RaKldRenderer(const RaKld *kld, GString *out);

RaKldRenderer ra_kld_write_page;   /* Markdown */
RaKldRenderer ra_kld_write_html;   /* the same, with charts */
RaKldRenderer ra_kld_write_record; /* a run record */

extern const RaChart ra_chart_kld_distribution;
extern const RaChart ra_chart_kld_by_position;

/* Sentences on what limits the figures, and what could not be checked. The array owns them. */
GPtrArray *ra_kld_notes(const RaKld *kld);
