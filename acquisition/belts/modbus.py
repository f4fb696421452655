"""An encoder count in the registers of a PLC or a counter module, over TCP or a serial line."""

import logging
import socket
import termios
import time
from contextlib import suppress
from typing import TYPE_CHECKING, Literal

from pydantic import Field

from acquisition.belts.counter import CounterBelt
from acquisition.errors import AcquisitionError

if TYPE_CHECKING:
    from pymodbus.client import ModbusSerialClient, ModbusTcpClient


class _ModbusBelt(CounterBelt):
    address: int = Field(ge=0, le=65534, description="The first register, counted from 0.")
    table: Literal["holding", "input"] = Field("holding", description="The kind of register.")
    bits: Literal[16, 32] = Field(32, description="One register or two; signed or not is the same.")
    first_word: Literal["high", "low"] = Field(
        "high", description="The half of a 32-bit count that is in the first register."
    )
    unit: int = Field(1, ge=1, le=255, description="The device's unit (slave) number.")
    timeout_ms: float = Field(100, ge=5, le=2000, description="The longest wait for an answer.")

    @property
    def wraps_at(self) -> int:
        return 1 << self.bits


class ModbusTcpBelt(_ModbusBelt):
    """A count that is read over Modbus TCP."""

    kind: Literal["modbus_tcp"] = Field(description="Registers over Modbus TCP.")
    host: str = Field(min_length=1, max_length=253, description="The device's address.")
    port: int = Field(502, ge=1, le=65535, description="Its TCP port.")

    @property
    def name(self) -> str:
        return f"the encoder count at {self.host}:{self.port}"

    def connect(self) -> "_Registers":
        from pymodbus.client import ModbusTcpClient

        timeout_s = self.timeout_ms / 1000
        client = ModbusTcpClient(self.host, port=self.port, timeout=timeout_s, retries=0)
        # The client's own connect() hides why it failed, and newer ones add a thread to each read.
        client._run_async = False
        client.socket = socket.create_connection((self.host, self.port), timeout_s)
        return _Registers(client, self)


class ModbusRtuBelt(_ModbusBelt):
    """A count that is read over Modbus RTU, on a port that nothing else uses."""

    kind: Literal["modbus_rtu"] = Field(description="Registers over Modbus RTU.")
    port: str = Field(pattern=r"^/", description="The serial port's device file.")
    baud: int = Field(115_200, ge=9600, le=3_000_000, description="Bits a second.")
    parity: Literal["none", "even", "odd"] = Field(
        "none", description="With eight data bits and one stop bit."
    )

    @property
    def name(self) -> str:
        return f"the encoder count on {self.port}"

    def connect(self) -> "_Registers":
        from pymodbus.client import ModbusSerialClient
        from serial import Serial

        timeout_s = self.timeout_ms / 1000
        client = ModbusSerialClient(self.port, baudrate=self.baud, timeout=timeout_s, retries=0)
        try:
            client.socket = Serial(
                self.port,
                self.baud,
                parity=self.parity[0].upper(),
                timeout=timeout_s,
                write_timeout=timeout_s,
                exclusive=True,
            )
        except (termios.error, ValueError) as error:
            raise AcquisitionError(f"the port refuses its baud or parity: {error}") from error
        # FTDI adapters otherwise sit on each answer for 16 ms, and the count would seem that much
        # newer than it is. Ports without the setting refuse it.
        with suppress(ValueError):
            client.socket.set_low_latency_mode(True)
        # RTU frames are told apart by 3.5 characters of silence, which pymodbus does not keep.
        return _Registers(client, self, silence_s=max(3.5 * 11 / self.baud, 0.00175))


class _Registers:
    def __init__(
        self,
        client: "ModbusTcpClient | ModbusSerialClient",
        settings: _ModbusBelt,
        silence_s: float = 0,
    ) -> None:
        # Each failure is raised, and would otherwise also be printed.
        logging.getLogger("pymodbus").setLevel(logging.CRITICAL)
        self._client = client
        self._settings = settings
        self._silence_s = silence_s
        self._quiet_at_s = 0.0
        holding = settings.table == "holding"
        self._read = client.read_holding_registers if holding else client.read_input_registers

    def count(self) -> int:
        from pymodbus import ModbusException

        settings, size = self._settings, self._settings.bits // 16
        # Before the question, and only if need be: a wait after it would be timed with the answer.
        time.sleep(max(self._quiet_at_s - time.monotonic(), 0))
        try:
            # Both halves in one request, or the low one could wrap between the two.
            answer = self._read(settings.address, count=size, device_id=settings.unit)
        except ModbusException as error:
            raise AcquisitionError(f"no valid answer from unit {settings.unit}") from error
        self._quiet_at_s = time.monotonic() + self._silence_s
        if answer.isError():
            code = getattr(answer, "exception_code", "?")
            raise AcquisitionError(
                f"unit {settings.unit} refuses {settings.table} register {settings.address} with "
                f"Modbus exception {code} (addresses count from 0)"
            )
        if len(answer.registers) != size:
            raise AcquisitionError(f"{len(answer.registers)} registers came, in place of {size}")
        words = answer.registers[::-1] if settings.first_word == "high" else answer.registers
        return sum(word << 16 * place for place, word in enumerate(words))

    def close(self) -> None:
        self._client.close()
