/* The sections of the import page that say how files and columns were read. */
#pragma once

#include "document/document.h"
#include "record/run.h"

/* Every file, with its format or the reason that it was left out. */
void ra_import_add_files(RaBlock *page, const RaRun *run);

/* The row fields, and what each column or key became that the other sections do not show. */
void ra_import_add_columns(RaBlock *page, const RaRun *run);

void ra_import_add_notes(RaBlock *page, const RaRun *run);
