#include "launch/process/interrupt.h"

#include <signal.h>

static const int signals[] = {SIGINT, SIGTERM, SIGHUP};
static volatile sig_atomic_t caught_signal;

static void note_signal(int number)
{
    caught_signal = number;
}

void ra_interrupt_catch(void)
{
    const struct sigaction action = {.sa_handler = note_signal, .sa_flags = SA_RESTART};
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++) {
        struct sigaction current;
        /* A signal that is already ignored, as SIGHUP is under nohup, stays ignored. */
        if (sigaction(signals[i], NULL, &current) == 0 && current.sa_handler != SIG_IGN)
            sigaction(signals[i], &action, NULL);
    }
}

void ra_interrupt_ignore(void)
{
    for (size_t i = 0; i < G_N_ELEMENTS(signals); i++)
        (void)signal(signals[i], SIG_IGN);
}

int ra_interrupt_signal(void)
{
    return caught_signal;
}

bool ra_interrupt_check(GError **error)
{
    return !caught_signal || ra_fail(error, "interrupted");
}
