"""The `warpsmith` command, which `python -m warpsmith` also runs."""

import os
import signal
import sys

from . import _core


def main() -> int:
    # Python would notice Ctrl-C only after the command, and would turn a closed pipe into an error.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    signal.signal(signal.SIGPIPE, signal.SIG_DFL)
    words = [os.fsencode(word) for word in sys.argv[1:]]
    return _core.run_command_line(words, os.fsencode(os.path.dirname(__file__)))


if __name__ == "__main__":
    sys.exit(main())
