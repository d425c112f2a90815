/* Builds a commit in a copy of its own. The copies are cached, so each is built once. */
#pragma once

#include "git/repository.h"
#include "launch/event.h"

typedef struct {
    const RaRepository *repository;
    const char *command;   /* a line for the shell, or NULL if there is nothing to build */
    const char *subfolder; /* of the copy, in which the command starts */
    const char *cache;     /* absolute */
    const char *output;    /* the output folder, which gets the logs */
    RaListener listener;
} RaBuilder;

typedef enum {
    RA_BUILD_OK,
    RA_BUILD_FAILED,  /* the commit cannot be checked out or built */
    RA_BUILD_ABORTED, /* by a signal, or because the cache or the log cannot be written */
} RaBuildStatus;

/* The top of the commit's copy, whether or not it has been built. The caller frees it. */
char *ra_build_folder(const RaBuilder *builder, const char *commit);

/* The log of the commit's build, relative to the output folder. The caller frees it. */
char *ra_build_log(const char *commit);

bool ra_build_is_cached(const RaBuilder *builder, const char *commit);

/* Builds the commit unless it is cached. A failure is not cached, and its error names the log. */
RaBuildStatus ra_build(const RaBuilder *builder, const char *commit, GError **error) RA_MUST_CHECK;
