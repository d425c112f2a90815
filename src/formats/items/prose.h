/* Keeps prose, such as a system prompt, out of the names and the context that a bundle publishes.
 */
#pragma once

/* A digest to use in place of `text`, or NULL if that is only a name. `text` may be NULL. The
 * caller frees it. */
char *ra_prose_digest(const char *column, const char *text);
