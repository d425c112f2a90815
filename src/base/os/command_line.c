#include "base/os/command_line.h"

#include <string.h>
#include <sys/wait.h>

char *ra_command_line(const char *const *words)
{
    static const char safe_characters[] = G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "%+,-./:=@_";
    GString *line = g_string_new(NULL);
    for (const char *const *word = words; *word; word++) {
        bool is_safe = **word && strspn(*word, safe_characters) == strlen(*word);
        g_autofree char *quoted = is_safe ? NULL : g_shell_quote(*word);
        g_string_append_printf(line, word > words ? " %s" : "%s", quoted ? quoted : *word);
    }
    return g_string_free(line, FALSE);
}

bool ra_command_check_status(int status, GError **error)
{
    if (WIFSIGNALED(status))
        return ra_fail(error, "it was ended by signal %d (%s)", WTERMSIG(status),
                       g_strsignal(WTERMSIG(status)));
    return WEXITSTATUS(status) == 0 || ra_fail(error, "it exited with %d", WEXITSTATUS(status));
}

RaShellCommand ra_shell_command(const char *line, bool pipefail)
{
    return pipefail ? (RaShellCommand){{"bash", "-o", "pipefail", "-c", line}}
                    : (RaShellCommand){{"/bin/sh", "-c", line}};
}
