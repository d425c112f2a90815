#include "launch/process/supervisor.h"

#include "base/os/proc.h"
#include "launch/process/interrupt.h"

#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#ifdef __linux__
#include <sys/prctl.h>
#endif

enum {
    GRACE_SECONDS = 3, /* between SIGTERM and SIGKILL */
    POLLS_PER_SECOND = 50,
    GRACE_POLLS = GRACE_SECONDS * POLLS_PER_SECOND,
};

struct RaSupervisor {
    int socket; /* to the watchdog; each message is the current session's id, or 0 for none */
};

/* Signals the session's main process group, and also any process that has moved to another group
 * in the session, as timeout(1) does. Returns whether any process received the signal. */
static bool signal_session(pid_t session, int number)
{
    while (waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    bool found_any = kill(-session, number) == 0;
    g_autoptr(GArray) processes = ra_proc_list();
    for (guint i = 0; i < processes->len; i++) {
        RaProcEntry process = g_array_index(processes, RaProcEntry, i);
        if (process.session == session && process.group != session)
            found_any |= kill(process.id, number) == 0;
    }
    return found_any;
}

static bool terminate_session(pid_t session)
{
    if (!signal_session(session, SIGTERM))
        return false;
    signal_session(session, SIGCONT);
    /* Keep waiting after SIGKILL, because GPU memory is freed only when the process is gone. */
    for (int poll = 0; poll < 2 * GRACE_POLLS; poll++) {
        if (!signal_session(session, poll < GRACE_POLLS ? 0 : SIGKILL))
            break;
        g_usleep(G_USEC_PER_SEC / POLLS_PER_SECOND);
    }
    return true;
}

bool ra_supervisor_stop_session(pid_t session)
{
    /* The runner adopts orphaned processes, so if it has no children it can skip reading /proc. */
    bool may_have_processes = waitpid(-1, NULL, WNOHANG) >= 0 || kill(-session, 0) == 0;
    return may_have_processes && terminate_session(session);
}

/* Waits for the socket to close, which happens however the runner exits, even by SIGKILL. */
static G_NORETURN void run_watchdog(int socket)
{
    setsid();
    /* Close the standard streams, so that a reader of the runner's pipes sees them end. */
    for (int stream = 0; stream < 3; stream++)
        close(stream);
    ra_interrupt_ignore();
    pid_t session = 0;
    for (pid_t latest; recv(socket, &latest, sizeof latest, MSG_WAITALL) == sizeof latest;)
        session = latest;
    if (session > 0)
        terminate_session(session);
    _exit(0);
}

/* Forks twice, so that the watchdog is not a child of the runner. */
static bool start_watchdog(const int *sockets)
{
    pid_t intermediate = fork();
    if (intermediate == 0) {
        close(sockets[1]);
        pid_t watchdog = fork();
        if (watchdog == 0)
            run_watchdog(sockets[0]);
        _exit(watchdog < 0);
    }
    int status = 1;
    return intermediate > 0 && waitpid(intermediate, &status, 0) == intermediate && status == 0;
}

static void do_nothing(G_GNUC_UNUSED int number)
{
}

RaSupervisor *ra_supervisor_new(GError **error)
{
    const struct sigaction on_child_exit = {.sa_handler = do_nothing, .sa_flags = SA_RESTART};
    sigaction(SIGCHLD, &on_child_exit, NULL);
#ifdef __linux__
    /* After an earlier supervisor, this process would adopt the new watchdog too. */
    prctl(PR_SET_CHILD_SUBREAPER, 0);
#endif
    int sockets[2];
    if (socketpair(AF_UNIX, SOCK_STREAM, 0, sockets) != 0 || !start_watchdog(sockets)) {
        ra_fail(error, "cannot start a process: %s", g_strerror(errno));
        return NULL;
    }
    close(sockets[0]);
    fcntl(sockets[1], F_SETFD, FD_CLOEXEC);
#ifdef __linux__
    prctl(PR_SET_CHILD_SUBREAPER, 1);
#endif
    return g_memdup2(&(RaSupervisor){sockets[1]}, sizeof(RaSupervisor));
}

void ra_supervisor_free(RaSupervisor *supervisor)
{
    close(supervisor->socket);
    g_free(supervisor);
}

static void send_to_watchdog(const RaSupervisor *supervisor, pid_t session)
{
    send(supervisor->socket, &session, sizeof session, MSG_NOSIGNAL);
}

void ra_supervisor_start_session(void *supervisor)
{
    send_to_watchdog(supervisor, setsid());
}

void ra_supervisor_forget_session(const RaSupervisor *supervisor)
{
    send_to_watchdog(supervisor, 0);
}
