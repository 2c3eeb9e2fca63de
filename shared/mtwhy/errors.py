"""The errors that users see. Each message names the file, the cause and the remedy."""


class MtwhyError(Exception):
    """A failure with a message meant for the user, shown without a traceback."""


class InputError(MtwhyError, ValueError):
    """The files or options cannot be used as given."""
