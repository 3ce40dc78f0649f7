"""The process that runs the `recompute` command."""

import gc
import os
import signal
import sys
from contextlib import suppress


def main() -> None:
    try:
        _run()
    except KeyboardInterrupt:
        sys.exit(130)
    except Exception:
        # Python would exit with 1, which says that a number differs.
        with suppress(OSError):
            sys.excepthook(*sys.exc_info())
            print("recompute failed unexpectedly, so it gives no verdict.", file=sys.stderr)
        sys.exit(2)


def _run() -> None:
    # A library that Ctrl-C reaches while it loads reports an ImportError. There is nothing to tidy yet.
    usual = signal.getsignal(signal.SIGINT)
    if usual is signal.default_int_handler:
        signal.signal(signal.SIGINT, lambda *_: os._exit(130))
    # What imports make lives until the end, and searching it for garbage costs a tenth of a short command.
    gc.disable()
    # By default, idle threads of NumPy's and SciPy's BLAS spin for a while, on cores that the studies need.
    os.environ.setdefault("OPENBLAS_THREAD_TIMEOUT", "4")
    from recompute import cli

    app = cli.app_for(*sys.argv[1:2])
    gc.freeze()
    gc.set_threshold(100_000, 40)
    gc.enable()
    signal.signal(signal.SIGINT, usual)
    try:
        cli.main(app)
    finally:
        # Python would search everything for garbage again as it exits.
        gc.freeze()


if __name__ == "__main__":
    main()
