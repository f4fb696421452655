"""Relay and transistor boards that take a string of bytes for on, and another for off."""

import time
from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from reject.drivers.serial_port import Baud, ModemInput, Parity, Port, open_port
from reject.errors import OutputError
from reject.output import OutputSettings
from reject.section import Section

Channel = Annotated[int, Field(ge=0, le=255)]

# A USB adapter holds a few commands for a millisecond or two. More than these means that it hangs.
_MOST_COMMANDS_QUEUED = 8
_DRAIN_S = 0.05


@dataclass(frozen=True)
class Board:
    channels: range
    command: Callable[[int, bool], bytes]
    answer: bytes = b""


BOARDS = {
    "lcus": Board(range(1, 9), lambda channel, on: bytes([0xA0, channel, on, 0xA0 + channel + on])),
    "numato": Board(
        range(10), lambda channel, on: b"relay %s %d\r" % (b"on" if on else b"off", channel)
    ),
    "adam4000": Board(range(8), lambda channel, on: b"#011%d0%d\r" % (channel, on), answer=b">\r"),
}


class Commands(Section):
    """The bytes of one channel of a custom board."""

    on: str = Field(min_length=1, max_length=200, description="Sent to switch it on.")
    off: str = Field(min_length=1, max_length=200, description="Sent to switch it off.")


class SerialSettings(OutputSettings[Channel, ModemInput]):
    """A board on a serial port. Outputs are its channels; `confirm` is a pin of the port."""

    kind: Literal["serial"] = Field("serial", description="A board on a serial port.")
    port: Port
    baud: Baud = 9600
    parity: Parity = "none"
    board: Literal["lcus", "numato", "adam4000", "hex", "text"] = Field(
        description="A known board, or how `commands` are written: as hex (A0 01 01 A2), or as "
        "text in which \\r, \\n and \\x1b stand for those bytes."
    )
    channel: Channel = Field(description="The pulse's channel, numbered as on the board.")
    commands: dict[Channel, Commands] = Field(
        {}, description="With board hex or text: `on` and `off` for each channel in use."
    )
    answer: str = Field(
        "", max_length=200, description="With board hex or text: how the board's answer ends."
    )

    @property
    def pulse(self) -> int:
        return self.channel

    @property
    def device(self) -> str:
        return self.port

    @property
    def answers(self) -> bool:
        return bool(self.answer_bytes)

    @property
    def answer_bytes(self) -> bytes:
        return BOARDS[self.board].answer if self.board in BOARDS else self._to_bytes(self.answer)

    def command(self, channel: int, on: bool) -> bytes:
        if board := BOARDS.get(self.board):
            if channel not in board.channels:
                first, last = board.channels[0], board.channels[-1]
                raise ValueError(f"{self.board} has channels {first} to {last}, not {channel}")
            return board.command(channel, on)
        if channel not in self.commands:
            raise ValueError(f"commands has no `on` and `off` for channel {channel}")
        return self._to_bytes(self.commands[channel].on if on else self.commands[channel].off)

    def open(self) -> "SerialBoard":
        return SerialBoard(self)

    def _to_bytes(self, written: str) -> bytes:
        try:
            if self.board == "hex":
                return bytes.fromhex(written)
            return written.encode("latin-1").decode("unicode_escape").encode("latin-1")
        except ValueError:
            example = "A0 01 01 A2" if self.board == "hex" else r"relay on 0\r"
            raise ValueError(f"{written!r} is not {self.board} such as {example}") from None

    @model_validator(mode="after")
    def _every_line_has_its_commands(self) -> Self:
        if self.board in BOARDS and (self.commands or self.answer):
            raise ValueError(f"commands and answer need board: hex or text, not {self.board}")
        self._to_bytes(self.answer)
        for channel in (self.channel, *self.side_lines):
            if self.command(channel, True) == self.command(channel, False):
                raise ValueError(f"channel {channel} has the same command for on and off")
        return self


class SerialBoard:
    def __init__(self, settings: SerialSettings) -> None:
        self._command = settings.command
        self._answer = settings.answer_bytes
        self._byte_s = (10 if settings.parity == "none" else 11) / settings.baud
        self._port = open_port(settings.port, settings.timeout_ms, settings.baud, settings.parity)

    def write(self, line: int, on: bool) -> None:
        command = self._command(line, on)
        if self._port.out_waiting > _MOST_COMMANDS_QUEUED * len(command):
            raise OutputError("the port takes commands, and does not send them")
        self._port.reset_input_buffer()
        self._port.write(command)
        if not self._answer:
            # flush() would wait in whole kernel ticks, and with no timeout.
            time.sleep(len(command) * self._byte_s)
        elif not (heard := self._port.read_until(self._answer, 256)).endswith(self._answer):
            raise OutputError(f"expected the answer {self._answer!r}, got {heard!r}")

    def read(self, line: ModemInput) -> bool:
        return bool(getattr(self._port, line))

    def close(self) -> None:
        """The kernel would wait 30 s for unsent bytes, and then perhaps send a stale "on"."""
        with closing(self._port):
            if self._port.out_waiting:
                time.sleep(_DRAIN_S)
                self._port.reset_output_buffer()
