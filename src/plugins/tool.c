#include "plugins/tool.h"

#include "base/os/command_line.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

char *ra_tool_find(const char *program, GError **error)
{
    char *path = g_find_program_in_path(program);
    if (!path)
        ra_fail(error,
                strchr(program, '/')
                    ? "%s: there is no such program"
                    : "%s is not on PATH. Install it, or add its folder to the plan's \"path\"",
                program);
    return path;
}

bool ra_answer_add_program(cJSON *answer, const GPtrArray *command, GError **error)
{
    g_autofree char *program = ra_tool_find(command->pdata[0], error);
    if (program)
        ra_answer_add_input(answer, "software", "program", program);
    return program;
}

static int open_for_writing(const char *path, GError **error)
{
    int descriptor = open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666);
    if (descriptor < 0)
        ra_fail(error, "%s: cannot write: %s", path, g_strerror(errno));
    return descriptor;
}

void ra_tool_log(const RaRequest *request, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    int log = open_for_writing(request->log, NULL);
    if (log < 0)
        return;
    dprintf(log, "%s\n", line);
    close(log);
}

static bool spawn(const char *log_path, const GPtrArray *command, const char *output, GPid *child,
                  gint64 *started, GError **error)
{
    const char *const *words = (const char *const *)command->pdata;
    g_autofree char *line = ra_command_line(words);
    int log = open_for_writing(log_path, error);
    int out = output && log >= 0 ? open_for_writing(output, error) : log;
    int in = open("/dev/null", O_RDONLY | O_CLOEXEC);
    bool ok = out >= 0 && (dprintf(log, "$ %s\n", line) > 0 ||
                           ra_fail(error, "%s: cannot write: %s", log_path, g_strerror(errno)));
    *started = g_get_monotonic_time();
    /* These flags make GLib use posix_spawn, which adds the least overhead to the timing. */
    ok = ok && g_spawn_async_with_pipes_and_fds(
                   NULL, words, NULL,
                   G_SPAWN_SEARCH_PATH | G_SPAWN_DO_NOT_REAP_CHILD | G_SPAWN_LEAVE_DESCRIPTORS_OPEN,
                   NULL, NULL, in, out, log, NULL, NULL, 0, child, NULL, NULL, NULL, error);
    close(in);
    if (out != log)
        close(out);
    close(log);
    return ok;
}

bool ra_tool_start(const char *log, const GPtrArray *command, GPid *child, GError **error)
{
    return spawn(log, command, NULL, child, &(gint64){0}, error);
}

static double cpu_ms(const struct rusage *usage)
{
    return (double)((usage->ru_utime.tv_sec + usage->ru_stime.tv_sec) * G_USEC_PER_SEC +
                    usage->ru_utime.tv_usec + usage->ru_stime.tv_usec) /
           1000;
}

bool ra_tool_run(const RaRequest *request, const GPtrArray *command, const char *output,
                 RaUsage *usage, GError **error)
{
    GPid child;
    gint64 started;
    if (!spawn(request->log, command, output, &child, &started, error))
        return false;
    int status = 0;
    if (waitpid(child, &status, 0) < 0)
        return ra_fail(error, "cannot wait for the command: %s", g_strerror(errno));
    double wall_ms = (double)(g_get_monotonic_time() - started) / 1000;
    struct rusage children;
    if (usage && getrusage(RUSAGE_CHILDREN, &children) == 0)
        *usage = (RaUsage){wall_ms, cpu_ms(&children), (double)children.ru_maxrss};
    return ra_command_check_status(status, error) || ra_fail_at(error, "the command failed");
}
