"""The one kind of failure that is shown to users as it stands."""


class SalstmError(Exception):
    """Something is wrong with the user's input or set-up. The message names the cause and, if there is one, the fix."""
