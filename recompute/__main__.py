"""The process that runs the `recompute` command."""

import gc


def main() -> None:
    # What imports make lives until the end, and searching it for garbage costs a tenth of a short command.
    gc.disable()
    from recompute import cli

    gc.freeze()
    gc.enable()
    cli.main()


if __name__ == "__main__":
    main()
