"""The timing thread: it carries out the schedule on the link, and keeps the link up."""

import math
import os
import sys
import threading
import time
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any

from reject.confirmation import Confirmation
from reject.errors import OutputError
from reject.link import Link
from reject.orders import LinkChanged, Order, Paused, Report, Switched
from reject.output import OutputSettings
from reject.schedule import Schedule
from reject.side_lines import SideLines

_TURN_S = 0.004
_RECONNECT_S = 0.2
# An idle line is written anew this often, so that a dead link shows before a bad pack needs it.
_REFRESH_S = 1.0
_IDLE_SENSE_S = 0.05
# Other traffic waits unless two usual writes and this much fit before the next switch.
_CLEARANCE_S = 0.001
_GIL_TURN_S = 0.0005
# Below the kernel's interrupt threads (50), which the link itself depends on.
_REAL_TIME_PRIORITY = 20


class Rejector:
    """Fires at belt positions. Call it from one thread; only `start` and `close` block."""

    def __init__(
        self,
        settings: OutputSettings[Any, Any],
        pitch_mm: float,
        pack_length_mm: float,
        shadow: bool,
    ) -> None:
        settings.check(shadow)
        self._settings = settings
        self._shadow = shadow
        self._link = Link(settings, shadow)
        # Even opening a port can twitch a line, so shadow mode leaves it shut if it can.
        self._uses_link = not shadow or bool(settings.side_lines)
        self._schedule = Schedule(
            pitch_mm,
            pack_length_mm,
            pulse_s=settings.pulse_ms / 1000,
            valve_s=settings.valve_delay_ms / 1000,
            pulse_good=settings.wiring == "pulse_good",
        )
        self._side_lines = SideLines(settings)
        self._confirmation = Confirmation(settings.confirm_ms / 1000)
        self._inbox: deque[Callable[[], None]] = deque()
        self._reports: deque[Report] = deque()
        self._link_error: str | None = None
        self._connect_s = self._refresh_s = self._sense_s = -math.inf
        self._closing = False
        self._crash: Exception | None = None
        self._thread = threading.Thread(target=self._run, name="rejector", daemon=True)
        self.real_time = False
        """Whether the system gave the timing thread real-time priority."""

    @property
    def lead_s(self) -> float:
        """How long before a pack meets the jet its order is acted on."""
        return self._settings.valve_delay_ms / 1000 + self._link.delay_s

    def start(self) -> None:
        """Put the outputs in their safe state. A link that is down is reported and retried."""
        if self._shadow:
            self._schedule.switched(time.monotonic(), on=False)
        if self._uses_link:
            self._connect()
        # By default a busy thread may keep the interpreter for 5 ms after a pulse falls due.
        sys.setswitchinterval(_GIL_TURN_S)
        self._thread.start()
        assert self._thread.native_id
        with suppress(PermissionError):
            priority = os.sched_param(_REAL_TIME_PRIORITY)
            os.sched_setscheduler(self._thread.native_id, os.SCHED_FIFO, priority)
            self.real_time = True

    def order(self, order: Order) -> None:
        self._inbox.append(partial(self._schedule.order, order))

    def follow(self, at_s: float, position_mm: float, speed_mm_s: float) -> None:
        self._inbox.append(partial(self._schedule.follow, at_s, position_mm, speed_mm_s))

    def hold(self, blind: bool) -> None:
        """Reject everything until released, and report each pack that is or gets ordered ejected.

        Those packs may not have met the jet by the release, so order a sweep with it.
        """
        self._inbox.append(partial(self._schedule.hold, blind))

    def signal(self, ready: bool, alarm: bool) -> None:
        self._side_lines.signal(ready, alarm)

    def beat(self) -> None:
        self._side_lines.beat(time.monotonic())

    def reports(self) -> list[Report]:
        """What has happened since the last call."""
        if self._crash:
            crash, self._crash = self._crash, None
            raise OutputError(f"the rejector's timing stopped on {crash!r}") from crash
        return [self._reports.popleft() for _ in range(len(self._reports))]

    def close(self) -> None:
        """Let a running pulse end, and put the outputs in their safe state."""
        self._closing = True
        if self._thread.is_alive():
            self._thread.join()

    def _run(self) -> None:
        try:
            while not (self._closing and not self._schedule.in_pulse):
                self._turn()
        except Exception as error:
            self._crash = error
        try:
            self._link.close()
            if self._schedule.line and not self._shadow:
                self._reports.append(Switched(time.monotonic(), on=False))
        except OutputError as error:
            self._note_link(str(error))
        self._reports.extend(self._confirmation.overdue(math.inf))

    def _turn(self) -> None:
        while self._inbox:
            self._inbox.popleft()()
        now_s = time.monotonic()
        plan = self._schedule.plan(now_s, self._link.delay_s, self._link.write_s)
        busy = True
        try:
            if self._schedule.line not in (plan.on, None):
                self._switch(plan.on)
            elif self._link.up:
                room = plan.until_s - now_s > 2 * self._link.write_s + _CLEARANCE_S
                busy = room and self._do_side_job(now_s)
            elif busy := self._uses_link and now_s >= self._connect_s:
                self._connect()
        except OutputError as error:
            self._note_link(str(error))
            if not self._shadow:
                self._schedule.link_lost(writing_on=plan.on)
        self._report_outcomes()
        if not busy:
            self._sleep_until(min(plan.until_s, now_s + _TURN_S))

    def _sleep_until(self, wake_s: float) -> None:
        time.sleep(max(0.0, wake_s - time.monotonic()))
        now_s = time.monotonic()
        if not self._shadow and self._schedule.overslept(now_s, now_s - wake_s):
            self._reports.append(Paused(now_s - wake_s))

    def _switch(self, on: bool) -> None:
        if self._shadow:
            self._schedule.switched(time.monotonic(), on)
            return
        at_s = self._link.write(self._settings.pulse, on)
        self._refresh_s = at_s + _REFRESH_S
        self._schedule.switched(at_s, on)
        self._reports.append(Switched(at_s, on))

    def _do_side_job(self, now_s: float) -> bool:
        """At most one exchange, so that the schedule is asked again before the next."""
        if change := self._side_lines.take_change():
            self._link.write(*change)
        elif self._shadow:
            return False
        elif now_s >= self._refresh_s and not self._schedule.line:
            self._refresh_s = self._link.write(self._settings.pulse, False) + _REFRESH_S
            self._side_lines.assume_off()
        elif self._settings.confirm is not None and now_s >= self._sense_s + (
            _TURN_S / 2 if self._confirmation.expects_an_edge else _IDLE_SENSE_S
        ):
            self._sense()
        else:
            return False
        return True

    def _sense(self) -> None:
        self._reports.extend(self._confirmation.sense(self._link.read(self._settings.confirm)))
        self._sense_s = time.monotonic()

    def _connect(self) -> None:
        try:
            self._link.connect()
            if self._settings.confirm is not None:
                self._sense()
        except OutputError as error:
            self._note_link(str(error))
        else:
            self._side_lines.assume_off()
            if not self._shadow:
                self._schedule.switched(time.monotonic(), on=False)
                if self._link_error:
                    self._reports.append(Switched(time.monotonic(), on=False))
            self._note_link(None)
        self._connect_s = time.monotonic() + _RECONNECT_S

    def _note_link(self, error: str | None) -> None:
        """The first cause of an outage is the one to tell."""
        if (error is None) != (self._link_error is None):
            self._link_error = error
            self._reports.append(LinkChanged(error))

    def _report_outcomes(self) -> None:
        now_s = time.monotonic()
        for finished in self._schedule.take_finished():
            outcome = finished.outcome
            to_confirm = finished.aimed and outcome.eject and outcome.delivery == "done"
            if self._shadow:
                self._reports.append(replace(outcome, delivery="shadow"))
            elif to_confirm and self._settings.confirm is not None:
                self._confirmation.expect(now_s, outcome)
            else:
                self._reports.append(outcome)
        self._reports.extend(self._confirmation.overdue(now_s))
