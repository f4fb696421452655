"""The one error that this part shows to people, and how any error is put into words."""

from acquisition.errors import AcquisitionError
from inspection.errors import InspectionError
from reject.errors import OutputError


class StationError(Exception):
    """A command cannot do its job. The message names the cause, and what to do."""


EXPECTED = (StationError, AcquisitionError, InspectionError, OutputError, OSError)
"""What bad input or a failing device raises. Anything else is a fault of the program."""


def explain(error: Exception) -> str:
    return str(error) if isinstance(error, EXPECTED) else f"unexpected {error!r}"
