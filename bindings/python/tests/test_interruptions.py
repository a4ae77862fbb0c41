"""Forks and signals during a launch on the CPU device. Each runs in a process of its own."""

import os
import signal
import subprocess
import sys
import threading

import numpy as np
import pytest

from samples import interrupt_once_set, load_counter, load_endless, load_scale, wait_until_set
from warpsmith import ops

X = np.ones(4, "float32")


def start_endless_thread():
    started = np.zeros(1, "int32")
    threading.Thread(target=load_endless(), args=(started,), daemon=True).start()
    wait_until_set(started)


def succeeds_in_child(check):
    child = os.fork()
    if child == 0:
        signal.alarm(60)
        os._exit(0 if check() else 1)
    return os.waitpid(child, 0)[1] == 0


def fork_during_a_launch():
    counter, dropped = load_counter(), load_counter()
    counter(X)
    dropped(X)
    start_endless_thread()
    del dropped
    assert succeeds_in_child(lambda: counter(X)[0] == 1 and ops.softmax(X)[0] == 0.25)


def fork_while_threads_load_and_build():
    def work(first):
        for width in range(first, sys.maxsize, 37):
            ops.softmax(np.ones(width % 5000 + 1, "float32"))
            load_counter()(X)

    for first in range(3):
        threading.Thread(target=work, args=(first,), daemon=True).start()
    for _ in range(20):
        assert succeeds_in_child(lambda: ops.softmax(X)[0] == 0.25 and load_counter()(X)[0] == 0)
    os._exit(0)


def interrupt_a_launch():
    started = np.zeros(1, "int32")
    interrupt_once_set(started)
    with pytest.raises(KeyboardInterrupt):
        load_endless()(started)
    assert ops.softmax(X)[0] == 0.25


def interrupt_a_wait_for_another_thread():
    start_endless_thread()
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    with pytest.raises(KeyboardInterrupt):
        signal.setitimer(signal.ITIMER_REAL, 0.2)
        ops.softmax(X)


def launch_in_a_signal_handler():
    def handler(*_):
        raise TimeoutError(load_scale()(X, 5)[0])

    started = np.zeros(1, "int32")
    interrupt_once_set(started, handler)
    with pytest.raises(TimeoutError, match="5.0"):
        load_endless()(started)


@pytest.mark.parametrize(
    "scenario",
    [
        fork_during_a_launch,
        fork_while_threads_load_and_build,
        interrupt_a_launch,
        interrupt_a_wait_for_another_thread,
        launch_in_a_signal_handler,
    ],
)
def test_nothing_hangs(scenario):
    subprocess.run([sys.executable, __file__, scenario.__name__], check=True, timeout=120)


if __name__ == "__main__":
    globals()[sys.argv[1]]()
