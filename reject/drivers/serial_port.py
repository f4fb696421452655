"""Opening a serial port, for the three kinds of output that use one."""

import errno
import os
from contextlib import suppress
from typing import TYPE_CHECKING, Annotated, Literal

from pydantic import AfterValidator, Field

from reject.errors import OutputError

if TYPE_CHECKING:
    from serial import Serial

_CURES = {
    errno.ENOENT: "Plug the adapter in, or look for its name in /dev/serial/by-id",
    errno.EACCES: "Add this user to the port's group, usually dialout",
    errno.EAGAIN: "Another program holds the port: stop it first",
}


def _is_a_device_file(port: str) -> str:
    if not port.startswith("/"):
        raise ValueError("expected the whole path of a device, such as /dev/ttyUSB0")
    return port


Port = Annotated[
    str,
    AfterValidator(_is_a_device_file),
    Field(description="The port's device file. One under /dev/serial/by-id survives replugging."),
]
Baud = Annotated[int, Field(ge=1200, le=3_000_000, description="Bits a second.")]
Parity = Annotated[
    Literal["none", "even", "odd"], Field(description="With eight data bits and one stop bit.")
]
ModemInput = Literal["cts", "dsr", "cd", "ri"]


def open_port(
    port: str, timeout_ms: float, baud: int = 9600, parity: Parity = "none", power: bool = True
) -> "Serial":
    """`power` raises RTS and DTR, which some boards and converters live on or wait for."""
    from serial import Serial

    timeout_s = timeout_ms / 1000
    opened = Serial(
        baudrate=baud,
        parity=parity[0].upper(),
        timeout=timeout_s,
        write_timeout=timeout_s,
        exclusive=True,
    )
    opened.rts = opened.dtr = power
    opened.port = port
    try:
        opened.open()
    except OSError as error:
        if error.errno not in _CURES:
            raise
        raise OutputError(f"{os.strerror(error.errno)}. {_CURES[error.errno]}") from error
    # FTDI adapters otherwise sit on each answer for 16 ms. Ports without the setting refuse it.
    with suppress(ValueError):
        opened.set_low_latency_mode(True)
    return opened
