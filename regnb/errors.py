class RegnbError(Exception):
    """A problem that the user can mend. The message names the place and the cause."""
