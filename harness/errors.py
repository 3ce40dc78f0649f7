"""How a command ends early, besides by an InputError (exit 2). Each becomes one plain message."""


class Stopped(Exception):
    """Sending stopped before the plan was done, and the same command resumes it (exit 1)."""


class Interrupted(Stopped):
    """The user asked to stop (exit 130)."""
