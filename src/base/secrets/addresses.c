#include "base/secrets/addresses.h"

#include <string.h>

#define OCTET "(?:25[0-5]|2[0-4]\\d|1?\\d?\\d)"
#define HEXTET "[\\da-f]{1,4}"

/* An address starts a word, or follows an escape of URLs, JSON or a terminal. */
#define START "(?:(?<![a-z\\d])|(?<=%2F|%40|%3D|%20|%5B|\\\\[nt]|[\\[;\\d]\\dm))"
#define IPV4(dot)                                                                                  \
    "(?:10" dot OCTET "|192" dot "168|172" dot "(?:1[6-9]|2\\d|3[01])|169" dot "254|100" dot       \
    "(?:6[4-9]|[7-9]\\d|1[01]\\d|12[0-7]))" dot OCTET dot OCTET "(?![a-z\\d]|\\.\\d)"
#define IPV6                                                                                       \
    "f(?:[cd][\\da-f]|e[89ab])[\\da-f](?:(?::" HEXTET "){7}|(?::" HEXTET "){0,6}::(?:" HEXTET      \
    "(?::" HEXTET "){0,6})?)"

/* The lookahead lets the search skip to the few characters that can start an address. */
static const char address_pattern[] =
    "(?=[1f])" START "(?:(?<!\\d\\.|\\.so\\.)" IPV4("\\.") "|(?<=\\bip-)" IPV4("-") "|" IPV6 ")";

/* Matches a key or a text that says that a version follows. */
static const char version_pattern[] =
    "version|^\\.?(?:context\\.)?software\\.|packages|requirements|dependencies|[=>~]=$|"
    "(?<!server|host|node|worker)(?<=[a-z\\d])-$|"
    "(?:cu(?:da|dnn|blas|rand|fft|solver)|tensorrt|firmware|release)\\W*$";

static const GRegex *compile_once(GRegex **regex, const char *pattern)
{
    if (g_once_init_enter(regex))
        g_once_init_leave(
            regex,
            g_regex_new(pattern, G_REGEX_CASELESS | G_REGEX_RAW | G_REGEX_OPTIMIZE, 0, NULL));
    return *regex;
}

/* NVIDIA's libraries have versions such as 10.3.5.147. A URL, a login or a port marks an address.
 * Only the word before `start` counts, so that the time stays linear. */
static bool is_version(const char *key, const char *text, size_t length, size_t start, size_t end)
{
    static GRegex *compiled;
    const size_t max_length = 40;
    bool has_port = end + 1 < length && text[end] == ':' && g_ascii_isdigit(text[end + 1]);
    if (strncmp(text + start, "10.", strlen("10.")) != 0 || has_port)
        return false;
    size_t first = MAX(start, 2) - 2; /* skips ": " */
    while (first > 0 && start - first < max_length && !strchr(" ,[\n", text[first - 1]))
        first--;
    g_autofree char *before = g_strndup(text + first, start - first);
    if (g_str_has_suffix(before, "://") || g_str_has_suffix(before, "@"))
        return false;
    const GRegex *version = compile_once(&compiled, version_pattern);
    return (key && g_regex_match(version, key, 0, NULL)) || g_regex_match(version, before, 0, NULL);
}

GString *ra_replace_private_addresses(RaAddressNamer namer, const char *key, const char *text,
                                      size_t length)
{
    static GRegex *compiled;
    if (!memchr(text, '.', length) && !memchr(text, ':', length) && !memchr(text, '-', length))
        return NULL;
    GString *out = NULL;
    size_t copied = 0;
    g_autoptr(GMatchInfo) match = NULL;
    for (g_regex_match_full(compile_once(&compiled, address_pattern), text, (gssize)length, 0, 0,
                            &match, NULL);
         g_match_info_matches(match); g_match_info_next(match, NULL)) {
        int start = 0;
        int end = 0;
        g_match_info_fetch_pos(match, 0, &start, &end);
        if (is_version(key, text, length, (size_t)start, (size_t)end))
            continue;
        g_autofree char *address = g_strndup(text + start, (gsize)(end - start));
        const char *placeholder = namer.placeholder_for(address, namer.data);
        if (!placeholder)
            continue;
        out = out ? out : g_string_new(NULL);
        g_string_append_len(out, text + copied, start - (gssize)copied);
        g_string_append(out, placeholder);
        copied = (size_t)end;
    }
    return out ? g_string_append_len(out, text + copied, (gssize)(length - copied)) : NULL;
}
