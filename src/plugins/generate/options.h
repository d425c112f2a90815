/* The generate plugin's settings, and the request that they give for a prompt. */
#pragma once

#include "plugins/generate/prompts.h"
#include "plugins/server/session.h"

typedef struct {
    RaSession session;
    const char *prompts_path; /* NULL for the built-in prompts */
    GPtrArray *prompts;       /* RaPrompt */
    GArray *concurrencies;    /* guint: all prompts are sent once for each */
    bool is_chat;
} RaGeneration;

/* Checks the settings and reads the prompts. Sends no request. */
bool ra_generation_read(const RaRequest *request, RaGeneration *generation,
                        GError **error) RA_MUST_CHECK;

void ra_generation_clear(RaGeneration *generation);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(RaGeneration, ra_generation_clear)

/* The body of the request for `prompt`. The caller frees it. */
char *ra_generation_request(const RaGeneration *generation, const RaPrompt *prompt);
