/* Finds the command that the first argument names, and runs it. */
#include "base/os/guard.h"
#include "base/os/output.h"
#include "base/secrets/set.h"
#include "base/text.h"
#include "cli/cli.h"
#include "git/operands.h"

#include <signal.h>

/* In the order of the help. The row COMMAND(name) lists ra_command_name. */
/* clang-format off */
#define COMMANDS(COMMAND) \
    COMMAND(audit)        \
    COMMAND(gate)         \
    COMMAND(compare)      \
    COMMAND(history)      \
    COMMAND(freeze)       \
    COMMAND(run)          \
    COMMAND(bisect)       \
    COMMAND(rerun)        \
    COMMAND(kld)          \
    COMMAND(scan)         \
    COMMAND(import)       \
    COMMAND(verify)       \
    COMMAND(plugins)      \
    COMMAND(slurm_job)
/* clang-format on */

#define DECLARE(name) extern const RaCommand ra_command_##name;
#define ADDRESS(name) &ra_command_##name,
COMMANDS(DECLARE)
static const RaCommand *const commands[] = {COMMANDS(ADDRESS)};

static void append_help(GString *out)
{
    g_string_append(out, "Usage: reproaudit COMMAND [OPTION...] FILE...\n\n"
                         "Tells whether an evaluation result changed, or is only noise.\n\n"
                         "Commands:\n");
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (commands[i]->summary)
            g_string_append_printf(out, "  %-8s %s\n", commands[i]->name, commands[i]->summary);
    g_string_append(out, "\nExit codes:\n"
                         "  0  reproduced, pass, clean, suspect, verified\n"
                         "  1  diverged, shifted, regression, faulty, mismatch\n"
                         "  2  bad usage, unreadable input or a failed write\n"
                         "  3  capability_gap\n"
                         "  4  incomparable, incomplete\n\n"
                         "reproaudit COMMAND --help gives a command's flags, with examples.\n");
}

static void report_unknown_command(const char *name, GError **error)
{
    const char *names[G_N_ELEMENTS(commands) + 3] = {"--help", "--version"};
    for (size_t i = 0, count = 2; i < G_N_ELEMENTS(commands); i++)
        if (commands[i]->summary)
            names[count++] = commands[i]->name;
    const char *suggestion = ra_text_nearest(names, name);
    if (suggestion)
        ra_fail(error, "there is no command \"%s\". Did you mean %s?", name, suggestion);
    else
        ra_fail(error, "there is no command \"%s\". See reproaudit --help", name);
}

static RaExit dispatch(char **arguments, GError **error)
{
    const char *name = arguments[0];
    if (!name) {
        ra_fail(error, "no command given. See reproaudit --help");
        return RA_EXIT_ERROR;
    }
    if (g_str_equal(name, "help") && arguments[1])
        return dispatch((char *[]){arguments[1], "--help", NULL}, error);
    for (size_t i = 0; i < G_N_ELEMENTS(commands); i++)
        if (g_str_equal(commands[i]->name, name))
            return commands[i]->run(commands[i], arguments, error);

    g_autoptr(GString) out = g_string_new(NULL);
    if (g_str_equal(name, "--version"))
        g_string_append(out, PACKAGE_STRING "\n");
    else if (g_strv_contains((const char *[]){"--help", "-h", "help", NULL}, name))
        append_help(out);
    else
        report_unknown_command(name, error);
    return out->len > 0 && ra_output_write("-", out, error) ? RA_EXIT_OK : RA_EXIT_ERROR;
}

static void do_nothing(G_GNUC_UNUSED int number)
{
}

/* Neither setting must be inherited by the programs that `run` launches. That is why the signal
 * gets a handler rather than SIG_IGN, and why CHARSET is restored. */
static void set_up_process(void)
{
    /* A write past the file size limit should fail like any other, not kill the program. */
    sigaction(SIGXFSZ, &(struct sigaction){.sa_handler = do_nothing}, NULL);
    /* GLib caches the character set, so its help and messages are UTF-8 whatever the locale. */
    g_autofree char *original = g_strdup(g_getenv("CHARSET"));
    g_setenv("CHARSET", "UTF-8", TRUE);
    g_get_charset(NULL);
    if (original)
        g_setenv("CHARSET", original, TRUE);
    else
        g_unsetenv("CHARSET");
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    ra_guard_process();
    set_up_process();
    g_autoptr(GError) error = NULL;
    RaExit status = dispatch(argv + 1, &error);
    if (error) {
        ra_hide_secrets_in_message(&error->message);
        ra_cli_message("%s", error->message);
    }
    ra_operands_remove();
    return (int)status;
}
