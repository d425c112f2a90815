"""A fixture that gives the programs under test default signal handling, however pytest started.

A child inherits ignored and blocked signals. A shell starts background jobs with SIGINT and SIGQUIT
ignored, and nohup ignores SIGHUP, so a test that sent one of them would wait for ever.
"""

import signal

import pytest

SENT_BY_TESTS = {signal.SIGINT, signal.SIGQUIT, signal.SIGHUP, signal.SIGTERM}


@pytest.fixture(autouse=True, scope="session")
def _default_signals_in_children():
    # pytest-timeout stops a test with SIGALRM.
    signal.pthread_sigmask(signal.SIG_UNBLOCK, SENT_BY_TESTS | {signal.SIGALRM})
    for number in SENT_BY_TESTS:
        if signal.getsignal(number) == signal.SIG_IGN:
            # exec() resets a handler to the default action, while pytest still survives the signal.
            signal.signal(number, lambda *_: None)
