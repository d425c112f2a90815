#include "launch/process.h"

#include "base/command_line.h"
#include "base/number.h"
#include "base/text.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/select.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

#define GRACE_SECONDS 3 /* between SIGTERM and SIGKILL */
#define TICK_SECONDS 0.2
#define MOST_LOG_BYTES ((off_t)1 << 30)

static const int interruptions[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t interruption;

struct RaSupervisor {
    pid_t watchdog;
    int socket; /* takes the group that is running, or 0 for none */
};

static void note_signal(int number)
{
    if (number != SIGCHLD)
        interruption = number;
}

static void catch_signal(int number)
{
    struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    sigaction(number, &action, NULL);
}

void ra_interruptions_catch(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++) {
        struct sigaction current;
        /* What nohup has us ignore stays ignored. */
        if (sigaction(interruptions[i], NULL, &current) == 0 && current.sa_handler != SIG_IGN)
            catch_signal(interruptions[i]);
    }
}

int ra_interruption(void)
{
    return interruption;
}

bool ra_interruption_check(GError **error)
{
    return !interruption || ra_fail(error, "interrupted");
}

static void stop_group(pid_t group)
{
    if (kill(-group, SIGTERM) != 0)
        return;
    kill(-group, SIGCONT);
    for (int waited = 0; waited < GRACE_SECONDS * 100; waited++) {
        while (waitpid(-group, NULL, WNOHANG) > 0)
            continue;
        if (kill(-group, 0) != 0)
            return;
        g_usleep(G_USEC_PER_SEC / 100);
    }
    kill(-group, SIGKILL);
    waitpid(group, NULL, 0);
}

/* The socket closes however the runner ends, SIGKILL included. */
static G_NORETURN void watch(int socket)
{
    setsid();
    close(STDOUT_FILENO); /* whoever reads these need not wait for us */
    close(STDERR_FILENO);
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++)
        (void)signal(interruptions[i], SIG_IGN);
    pid_t group = 0;
    for (pid_t latest; recv(socket, &latest, sizeof latest, MSG_WAITALL) == sizeof latest;)
        group = latest;
    if (group > 0)
        stop_group(group);
    _exit(0);
}

RaSupervisor *ra_supervisor_new(GError **error)
{
    int ends[2];
    pid_t watchdog = socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0 ? fork() : -1;
    if (watchdog < 0) {
        ra_fail(error, "cannot start a process: %s", g_strerror(errno));
        return NULL;
    }
    close(ends[watchdog == 0]);
    if (watchdog == 0)
        watch(ends[0]);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
    catch_signal(SIGCHLD);
#ifdef __linux__
    /* A container may have nobody else to reap orphans, and their group would never be empty. */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    return g_memdup2(&(RaSupervisor){watchdog, ends[1]}, sizeof(RaSupervisor));
}

void ra_supervisor_free(RaSupervisor *supervisor)
{
    close(supervisor->socket);
    waitpid(supervisor->watchdog, NULL, 0);
    g_free(supervisor);
}

static void tell_watchdog(const RaSupervisor *supervisor, pid_t group)
{
    send(supervisor->socket, &group, sizeof group, MSG_NOSIGNAL);
}

/* In the child, so that there is no moment at which it runs unwatched. */
static void become_group(void *supervisor)
{
    tell_watchdog(supervisor, setsid());
}

static bool check_limits(const RaProcess *process, const int *streams, gint64 started,
                         GError **error)
{
    struct stat output;
    struct stat log;
    if (fstat(streams[1], &output) == 0 && fstat(streams[2], &log) == 0 &&
        ((size_t)output.st_size > RA_MAX_TEXT_BYTES || log.st_size > MOST_LOG_BYTES))
        return ra_fail(error, "it was stopped for printing more than %s",
                       log.st_size > MOST_LOG_BYTES ? "1 GiB to its log" : "256 MiB as its answer");
    return (double)(g_get_monotonic_time() - started) / G_USEC_PER_SEC < process->timeout ||
           ra_fail(error, "it timed out after %s", ra_number_duration(process->timeout).text);
}

static RaEnding await(const RaProcess *process, pid_t child, const int *streams, GError **error)
{
    /* SIGCHLD comes through only inside pselect(), so that the end is never slept past. */
    sigset_t blocked;
    sigset_t before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGCHLD);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    sigset_t waiting = before;
    sigdelset(&waiting, SIGCHLD);

    gint64 started = g_get_monotonic_time();
    int status = 0;
    RaEnding ending = RA_ENDING_SUCCESS;
    while (!ending && !interruption && waitpid(child, &status, WNOHANG) == 0) {
        const struct timespec tick = {.tv_nsec = (long)(TICK_SECONDS * 1e9)};
        if (!check_limits(process, streams, started, error))
            ending = RA_ENDING_STOPPED;
        else if (pselect(0, NULL, NULL, NULL, &tick, &waiting) == 0 && process->tick)
            process->tick(process->data);
    }
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (ending)
        return ending;
    if (!ra_interruption_check(error))
        return RA_ENDING_ABORTED;
    return ra_command_check_status(status, error) ? RA_ENDING_SUCCESS : RA_ENDING_FAILURE;
}

static RaEnding run_with(const RaSupervisor *supervisor, const RaProcess *process,
                         const int *streams, GError **error)
{
    GPid child = 0;
    RaEnding ending = RA_ENDING_FAILURE;
    if (g_spawn_async_with_pipes_and_fds(
            process->directory, process->command, (const char *const *)process->environment,
            G_SPAWN_DO_NOT_REAP_CHILD, become_group, (void *)supervisor, streams[0], streams[1],
            streams[2], NULL, NULL, 0, &child, NULL, NULL, NULL, error)) {
        ending = await(process, child, streams, error);
        stop_group(child);
    }
    tell_watchdog(supervisor, 0);
    return ending;
}

RaEnding ra_process_run(const RaSupervisor *supervisor, const RaProcess *process, GError **error)
{
    const char *const paths[] = {process->input, process->output, process->log};
    int streams[3];
    int count = 0;
    for (; count < 3; count++) {
        int mode = count == 0 ? O_RDONLY : O_WRONLY | O_CREAT | O_APPEND;
        streams[count] = open(paths[count], mode | O_CLOEXEC, 0666);
        if (streams[count] < 0)
            break;
    }
    RaEnding ending = RA_ENDING_ABORTED;
    if (count < 3)
        ra_fail(error, "%s: cannot open: %s", paths[count], g_strerror(errno));
    else if (ra_interruption_check(error))
        ending = run_with(supervisor, process, streams, error);
    while (count > 0)
        close(streams[--count]);
    return ending;
}
