#include "report/pages/verdict/page.h"

#include "report/pages/verdict/layouts.h"
#include "report/pages/verdict/parts.h"

RaBlock *ra_verdict_page(const RaVerdict *verdict, RaMedium medium)
{
    RaBlock *page = ra_document_new("%s: %s", ra_verdict_title(verdict),
                                    ra_decision_word(verdict->mode, verdict->decision));
    if (verdict->history)
        ra_lay_out_history_gate(verdict, medium, page);
    else if (medium == RA_FOR_TERMINAL)
        ra_lay_out_terminal(verdict, page);
    else if (medium == RA_FOR_HTML)
        ra_lay_out_web(verdict, page);
    else if (verdict->mode == RA_GATE)
        ra_lay_out_gate(verdict, page);
    else
        ra_lay_out_audit(verdict, page);
    return page;
}
