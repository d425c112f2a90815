#include "launch/process/process.h"

#include "base/number.h"
#include "base/os/command_line.h"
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

/* Sends a signal to a launch's process group, and to those that have left that but not its session,
 * as timeout(1) does. Tells whether there were any. */
static bool signal_session(pid_t session, int number)
{
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    bool is_any = kill(-session, number) == 0;
    g_autoptr(GDir) listing = g_dir_open("/proc", 0, NULL);
    for (const char *name; listing && (name = g_dir_read_name(listing));) {
        pid_t process = (pid_t)g_ascii_strtoll(name, NULL, 10);
        if (process > 0 && getsid(process) == session && getpgid(process) != session)
            is_any |= kill(process, number) == 0;
    }
    return is_any;
}

static bool stop_session(pid_t session)
{
    if (!signal_session(session, SIGTERM))
        return false;
    signal_session(session, SIGCONT);
    /* After SIGKILL too, since a GPU's memory is not free until its process is gone. */
    for (int waited = 0; waited < 2 * GRACE_SECONDS * 50; waited++) {
        if (!signal_session(session, waited < GRACE_SECONDS * 50 ? 0 : SIGKILL))
            break;
        g_usleep(G_USEC_PER_SEC / 50);
    }
    return true;
}

/* Orphans become our children, so with no child there is no need to look further. */
static bool may_have_left_some(pid_t session)
{
    return waitpid(-1, NULL, WNOHANG) >= 0 || kill(-session, 0) == 0;
}

/* The socket closes however the runner ends, SIGKILL included. */
static G_NORETURN void watch(int socket)
{
    setsid();
    for (int stream = 0; stream < 3; stream++)
        close(stream); /* whoever has their other ends need not wait for us */
    for (size_t i = 0; i < G_N_ELEMENTS(interruptions); i++)
        (void)signal(interruptions[i], SIG_IGN);
    pid_t group = 0;
    for (pid_t latest; recv(socket, &latest, sizeof latest, MSG_WAITALL) == sizeof latest;)
        group = latest;
    if (group > 0)
        stop_session(group);
    _exit(0);
}

/* By way of a second fork, so that it is no child of ours. */
static bool start_watchdog(const int *ends)
{
    pid_t middle = fork();
    if (middle == 0) {
        close(ends[1]);
        pid_t watchdog = fork();
        if (watchdog == 0)
            watch(ends[0]);
        _exit(watchdog < 0);
    }
    int status = 1;
    return middle > 0 && waitpid(middle, &status, 0) == middle && status == 0;
}

RaSupervisor *ra_supervisor_new(GError **error)
{
    int ends[2];
    catch_signal(SIGCHLD);
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, ends) != 0 || !start_watchdog(ends)) {
        ra_fail(error, "cannot start a process: %s", g_strerror(errno));
        return NULL;
    }
    close(ends[0]);
    fcntl(ends[1], F_SETFD, FD_CLOEXEC);
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    return g_memdup2(&(RaSupervisor){ends[1]}, sizeof(RaSupervisor));
}

void ra_supervisor_free(RaSupervisor *supervisor)
{
    close(supervisor->socket);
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
        bool has_left_some = may_have_left_some(child) && stop_session(child);
        if (process->has_left_some)
            *process->has_left_some = has_left_some;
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
