"""What can go wrong. Each message gives the cause and the fix."""


class Error(Exception):
    """The base of icestream's exceptions."""

    status: int
    """With which a command ends after this error."""


class BadInput(Error, ValueError):
    """A deck, a file, an array or a call was refused."""

    status = 2


class UnknownName(BadInput, KeyError):
    """No field, diagnostic or scalar has this name."""

    __str__ = Exception.__str__  # KeyError would put the message in quotes


class NotConverged(Error):
    """A solve or a time step failed."""

    status = 3


class SystemFault(Error):
    """Memory, a disk, the GPU, MPI or the installation failed."""

    status = 4


class InputWarning(UserWarning):
    """What the command would print as a warning."""
