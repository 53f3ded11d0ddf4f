"""The `virgule` command, which is the same Rust code as the stand-alone program."""

import signal
import sys

from . import _native


def main() -> int:
    """Runs the command on the process's arguments, and returns its exit code."""
    # Python's handler only sets a flag, which nothing would read until the command had ended.
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGINT, signal.SIG_DFL)
    return _native.main(sys.argv[1:], [sys.executable, "-m", "virgule"])


if __name__ == "__main__":
    sys.exit(main())
