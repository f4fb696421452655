"""Every polled belt against its far end: bytes on a socket or a pty, libmodbus, and nidaqmx."""

import struct
import subprocess
import termios
from contextlib import ExitStack, closing, suppress
from itertools import pairwise
from pathlib import Path
from unittest.mock import Mock, create_autospec

import pytest
import serial
from pydantic import TypeAdapter

from acquisition.belts.kinds import BeltSettings
from acquisition.errors import AcquisitionError
from tests import needs
from tests.reject.devices import RtuDevice, TcpDevice, wait_for, with_crc


def open_belt(**keys):
    settings = TypeAdapter(BeltSettings).validate_python({"mm_per_count": 0.5} | keys)
    return closing(settings.open(0, top_speed_mm_s=1000))


class Registers:
    """Modbus functions 3 and 4, for addresses below 100."""

    def __init__(self):
        self.words = [0, 0]

    def answer(self, request):
        unit, function, address = struct.unpack(">BBH", request[:4])
        if address >= 100:
            return bytes([unit, function | 0x80, 2])
        size = len(self.words)
        return struct.pack(f">BBB{size}H", unit, function, 2 * size, *self.words)


@pytest.fixture(params=["modbus_tcp", "modbus_rtu"])
def plc(request):
    over_tcp = request.param == "modbus_tcp"
    with closing(TcpDevice() if over_tcp else RtuDevice()) as device:
        device.coils = device.registers = Registers()
        device.keys = {"kind": request.param, "port": device.port, "timeout_ms": 2000, "address": 4}
        device.keys |= {"host": "127.0.0.1"} if over_tcp else {}
        yield device


@pytest.mark.parametrize(
    ("keys", "question", "words", "travel_mm"),
    [
        ({}, "01 03 0004 0002", [[0xFFFF, 0xFFFE], [0, 4]], 3),
        ({"first_word": "low", "unit": 9}, "09 03 0004 0002", [[0xFFFE, 7], [4, 8]], 3),
        ({"bits": 16, "table": "input"}, "01 04 0004 0001", [[2], [0xFFFE]], -2),
        ({"bits": 16, "counts_down": True}, "01 03 0004 0001", [[2], [0xFFFE]], 2),
    ],
)
def test_one_request_reads_the_whole_count(plc, keys, question, words, travel_mm):
    with open_belt(**plc.keys | keys) as belt:
        plc.registers.words = words[0]
        assert belt.read().position_mm == 0
        asked = bytes.fromhex(question)
        assert plc.heard in (with_crc(asked), plc.heard[:2] + bytes.fromhex("0000 0006") + asked)
        plc.registers.words = words[1]
        assert belt.read().position_mm == travel_mm


def test_a_refusal_and_a_short_answer_are_errors_that_name_the_counter(plc):
    refusal = f"{plc.port}: unit 1 refuses holding register 100 with Modbus exception 2"
    with (
        open_belt(**plc.keys | {"address": 100}) as belt,
        pytest.raises(AcquisitionError, match=refusal),
    ):
        belt.read()
    plc.registers.words = [1]
    with open_belt(**plc.keys) as belt, pytest.raises(AcquisitionError, match="1 registers came"):
        belt.read()


def test_silence_is_an_error_with_no_resend_and_the_belt_reconnects(plc):
    def position_mm():
        with suppress(AcquisitionError):
            return [belt.read().position_mm]

    with open_belt(**plc.keys | {"timeout_ms": 200}) as belt:
        wait_for(position_mm)
        plc.heard, plc.mute = b"", True
        with pytest.raises(AcquisitionError, match="no valid answer from unit 1"):
            belt.read()
        assert wait_for(lambda: plc.heard).count(bytes.fromhex("01 03 0004 0002")) == 1
        plc.registers.words, plc.mute = [0, 10], False
        assert wait_for(position_mm) == [5]


def test_a_device_that_goes_away_is_an_error_every_time(plc):
    with open_belt(**plc.keys) as belt:
        belt.read()
        plc.close()
        for _ in range(2):
            with pytest.raises(AcquisitionError, match=str(plc.port)):
                belt.read()


def test_a_serial_port_is_asked_for_low_latency_and_its_refusals_are_named(monkeypatch):
    monkeypatch.setattr(serial.Serial, "set_low_latency_mode", asked := Mock())
    with closing(RtuDevice()) as device:
        device.coils = Registers()
        keys = {"kind": "modbus_rtu", "port": device.port, "address": 4, "timeout_ms": 2000}
        with open_belt(**keys) as belt:
            belt.read()
        asked.assert_called_once_with(True)
        monkeypatch.setattr(termios, "tcsetattr", Mock(side_effect=termios.error(22, "Invalid")))
        with (
            open_belt(**keys, baud=19_200) as belt,
            pytest.raises(AcquisitionError, match=f"{device.port}: the port refuses its baud"),
        ):
            belt.read()


@pytest.mark.parametrize("kind", ["modbus_tcp", "modbus_rtu"])
def test_libmodbus_is_followed_across_the_wrap(kind, tmp_path):
    if not Path("/usr/include/modbus/modbus.h").exists():
        needs.lacking("libmodbus-dev")
    source, program = Path(__file__).with_name("libmodbus_counter.c"), tmp_path / "counter"
    subprocess.run([needs.program("cc"), source, "-o", program, "-lmodbus"], check=True)
    with ExitStack() as stack:

        def start(*command):
            process = stack.enter_context(subprocess.Popen(command, stdout=subprocess.PIPE))
            stack.callback(process.kill)
            return process.stdout

        if kind == "modbus_tcp":
            keys = {"host": "127.0.0.1", "port": int(start(program, "tcp").readline())}
        else:
            near, far = tmp_path / "near", tmp_path / "far"
            start(needs.program("socat"), f"pty,rawer,link={near}", f"pty,rawer,link={far}")
            wait_for(lambda: near.exists() and far.exists())
            assert start(program, "rtu", far).readline() == b"0\n"
            keys = {"port": str(near)}
        with open_belt(kind=kind, address=4, timeout_ms=2000, **keys) as belt:
            steps_mm = {b - a for a, b in pairwise(belt.read().position_mm for _ in range(4))}
    # A slow answer is asked for again, and this counter moves with each request.
    assert steps_mm <= {50, 100, 150, 200, 250}


def test_nidaqmx_counts_ticks_on_a_started_task_and_makes_a_new_one_after_an_error(monkeypatch):
    """The real nidaqmx package, over a stand-in for its binding to NI's driver."""
    needs.module("nidaqmx")
    from nidaqmx import DaqError, constants, utils
    from nidaqmx._base_interpreter import BaseInterpreter

    ticks = None

    def read(handle, samples, timeout, layout, data):
        assert driver.start_task.call_count == driver.create_task.call_count
        if ticks is None:
            raise DaqError("Device removed", -88709)
        data[...] = ticks
        return data, 1

    driver = create_autospec(BaseInterpreter, instance=True)
    driver.create_task.return_value = 1, True
    driver.get_task_attribute_string.return_value = "Dev1/ctr0"
    driver.get_read_attribute_string.return_value = "Dev1/ctr0"
    driver.get_chan_attribute_int32.side_effect = lambda handle, channel, attribute: {
        0x187F: constants.ChannelType.COUNTER_INPUT.value,
        0x18A0: constants.UsageTypeCI.POSITION_ANGULAR_ENCODER.value,
    }[attribute]
    driver.read_counter_f64_ex.side_effect = read
    monkeypatch.setattr(utils, "_select_interpreter", lambda *_: driver)
    with open_belt(kind="nidaq", counter="Dev1/ctr0") as belt:
        ticks = 2**31 - 2
        assert belt.read().position_mm == 0
        ticks = 2 - 2**31
        assert belt.read().position_mm == 2
        ticks = None
        with pytest.raises(AcquisitionError, match="Dev1/ctr0: Device removed"):
            belt.read()
        # The new task counts from zero, which must not be taken for travel.
        ticks = 0
        with pytest.raises(AcquisitionError, match="jumped"):
            belt.read()
    assert driver.clear_task.call_count == driver.create_task.call_count == 2
    assert constants.AngleUnits.TICKS.value in driver.create_ci_ang_encoder_chan.call_args.args
