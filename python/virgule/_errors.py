"""The exceptions and the warning that Virgule raises."""

import inspect
import warnings


class VirguleError(Exception):
    """The base of all Virgule's exceptions. Its message gives the place and the remedy."""


class InputError(VirguleError, ValueError):
    """A text, a spec or an option is not valid."""


class NotFoundError(InputError, FileNotFoundError):
    """A file, an ensemble or a model does not exist."""


class FormatError(InputError):
    """A stored file is damaged, or a later release of Virgule wrote it."""


class DeviceError(InputError):
    """The device is missing, or cannot compute at the chosen precision."""


class FileError(VirguleError, OSError):
    """The system could not read or write a file."""


class NetworkError(VirguleError, ConnectionError):
    """A download failed. Trying again may work."""


class VirguleWarning(UserWarning):
    """The result may not be what you expect, as when the ensemble does not know the language."""


def warn(advice: list[str]) -> None:
    """Issues each distinct message once, from the nearest caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame is not None and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    for message in dict.fromkeys(advice):
        warnings.warn(message.removeprefix("warning: "), VirguleWarning, stacklevel=level)
