"""The schedule on a made-up belt and link, where time is only a number."""

from dataclasses import dataclass, field

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

from reject.orders import Order, Outcome
from reject.schedule import Schedule

PITCH_MM, LENGTH_MM = 150, 87
TURN_S = 0.004
quick = settings(max_examples=120)


@dataclass
class Line:
    """Turns as the timing thread does, and notes where on the belt the air came and went."""

    speed_mm_s: float = 2500
    pulse_s: float = 0.02
    valve_s: float = 0.0
    write_s: float = 0.0
    pulse_good: bool = False
    pitch_mm: float = PITCH_MM
    now_s: float = 0.0
    position_mm: float = 0.0
    edges_mm: list = field(default_factory=list)
    outcomes: list = field(default_factory=list)
    writes_fail: bool = False

    def __post_init__(self):
        self.schedule = Schedule(
            self.pitch_mm, LENGTH_MM, self.pulse_s, self.valve_s, self.pulse_good
        )
        self.schedule.switched(0, on=False)

    def pack(self, number, eject, doubt_mm=0, at_mm=None):
        at_mm = self.pitch_mm * number if at_mm is None else at_mm
        self.schedule.order(Order(number, at_mm, at_mm + doubt_mm, eject))

    def sweep(self, at_mm, until_mm):
        self.schedule.order(Order(None, at_mm, until_mm, eject=True))

    def wait(self, seconds):
        self.now_s += seconds
        self.position_mm += self.speed_mm_s * seconds

    def turn(self, follow=True):
        if follow:
            self.schedule.follow(self.now_s, self.position_mm, self.speed_mm_s)
        plan = self.schedule.plan(self.now_s, self.write_s / 2, self.write_s)
        if self.schedule.line in (plan.on, None):
            self.wait(min(max(plan.until_s - self.now_s, 0) + 1e-7, TURN_S))
        elif self.writes_fail:
            self.schedule.link_lost(plan.on)
        else:
            self.wait(self.write_s / 2)
            self.edges_mm.append(self.position_mm + self.speed_mm_s * self.valve_s)
            self.schedule.switched(self.now_s, plan.on)
            self.wait(self.write_s / 2)
        self.outcomes += [finished.outcome for finished in self.schedule.take_finished()]

    def run_to(self, position_mm):
        while self.position_mm < position_mm:
            self.turn()

    def run_for(self, seconds, **options):
        until_s = self.now_s + seconds
        while self.now_s < until_s:
            self.turn(**options)

    @property
    def pulses_mm(self):
        return list(zip(self.edges_mm[::2], self.edges_mm[1::2], strict=True))


def near(*pulses_mm):
    return [pytest.approx(pulse, abs=0.01) for pulse in pulses_mm]


def test_air_starts_at_the_leading_edge_whatever_the_delays_and_lasts_a_pulse():
    line = Line(valve_s=0.015, write_s=0.006)
    line.pack(2, eject=True)
    line.run_to(600)
    assert line.pulses_mm == near((300, 350))
    assert line.outcomes == [Outcome(2, True, "done")]


def test_on_a_fast_belt_the_pulse_ends_with_its_pack_and_neighbours_get_their_own():
    line = Line(speed_mm_s=10_000)
    for number, eject in enumerate([True, True, False], start=1):
        line.pack(number, eject)
    line.run_to(700)
    assert line.pulses_mm == near((150, 237), (300, 387))


def test_neighbours_share_a_pulse_where_the_link_is_too_slow_for_two():
    line = Line(speed_mm_s=10_000, write_s=0.008)
    line.pack(1, eject=True)
    line.pack(2, eject=True)
    line.run_to(700)
    assert line.pulses_mm == near((150, 387))
    assert [outcome.delivery for outcome in line.outcomes] == ["done", "done"]


def test_a_later_order_replaces_an_earlier_one_until_the_pack_is_acted_on():
    line = Line()
    line.pack(1, eject=True)
    line.pack(2, eject=True)
    line.pack(1, eject=False)
    line.run_to(310)
    line.pack(2, eject=False)
    line.run_to(400)
    line.pack(1, eject=True, at_mm=500)
    line.run_to(700)
    assert line.pulses_mm == near((300, 350))
    assert line.outcomes == [Outcome(1, False, "done"), Outcome(2, True, "done")]


@pytest.mark.parametrize("pulse_good", [False, True])
def test_an_order_for_a_pack_that_has_gone_by_is_late_and_not_fired(pulse_good):
    line = Line(pulse_good=pulse_good)
    line.run_to(240)
    line.pack(1, eject=not pulse_good)
    line.run_to(500)
    assert (line.edges_mm, line.outcomes) == ([], [Outcome(1, not pulse_good, "late")])


def test_a_write_that_arrives_after_its_pack_is_late_and_ends_at_once():
    line = Line()
    line.pack(1, eject=True)
    line.schedule.follow(0, 150, 2500)
    assert line.schedule.plan(0).on
    line.schedule.switched(0.05, on=True)
    assert not line.schedule.plan(0.05).on
    assert [finished.outcome.delivery for finished in line.schedule.take_finished()] == ["late"]


def test_air_that_only_clips_the_end_of_a_pack_is_tried_and_reported_late():
    line = Line(position_mm=225)
    line.pack(1, eject=True)
    line.run_to(400)
    assert (line.pulses_mm, line.outcomes) == (near((225, 237)), [Outcome(1, True, "late")])


@pytest.mark.parametrize("pulse_good", [False, True])
def test_a_pack_that_a_slow_off_has_reached_is_late(pulse_good):
    line = Line(pulse_good=pulse_good)
    line.pack(1, eject=not pulse_good)
    line.pack(2, eject=pulse_good)
    line.run_to(199)
    line.write_s = 0.1
    line.run_to(600)
    assert [outcome.delivery for outcome in line.outcomes] == ["done", "late"]


def test_a_failed_write_is_not_sent_again_and_the_next_pack_is_served_after_reconnecting():
    line = Line(writes_fail=True)
    for number in (1, 2, 3, 4):
        line.pack(number, eject=number != 3)
    line.run_to(310)
    line.writes_fail = False
    line.schedule.switched(line.now_s, on=False)
    line.run_to(800)
    assert line.pulses_mm == near((600, 650))
    assert [outcome.delivery for outcome in line.outcomes] == ["failed", "failed", "done", "done"]


@pytest.mark.parametrize(
    ("lost_at_mm", "delivery"), [(140, "failed"), (170, "failed"), (250, "done")]
)
def test_a_link_that_dies_with_the_air_perhaps_on_fails_the_passed_packs_too(lost_at_mm, delivery):
    line = Line()
    line.pack(1, eject=True)
    line.pack(2, eject=False)
    line.run_to(lost_at_mm)
    line.writes_fail = True
    line.run_to(280)
    if line.schedule.line is not None:
        line.schedule.link_lost()
    line.run_to(400)
    assert line.outcomes[-1] == Outcome(2, False, delivery)


def test_a_sweep_blows_over_its_stretch_and_takes_a_passed_pack_in_it():
    line = Line()
    line.sweep(100, 500)
    line.pack(2, eject=False)
    line.pack(4, eject=False)
    line.run_to(800)
    assert line.pulses_mm == near((100, 550))
    assert line.outcomes == [
        Outcome(2, True, "done"),
        Outcome(None, True, "done"),
        Outcome(4, False, "done"),
    ]


@pytest.mark.parametrize(("air_was_on", "delivery"), [(False, "late"), (True, "done")])
def test_a_sweep_ordered_after_its_start_went_by_is_late_unless_the_air_was_on(
    air_was_on, delivery
):
    line = Line()
    if air_was_on:
        line.sweep(0, 180)
    line.run_to(200)
    line.sweep(20, 400)
    line.run_to(600)
    assert line.outcomes[-1] == Outcome(None, True, delivery)


def test_a_sweep_resumes_after_a_lost_link_and_has_failed():
    line = Line()
    line.sweep(100, 900)
    line.run_to(300)
    line.schedule.link_lost()
    line.run_to(500)
    line.schedule.switched(line.now_s, on=False)
    line.run_to(600)
    assert line.schedule.line
    line.run_to(1100)
    assert line.outcomes == [Outcome(None, True, "failed")]


def test_a_sweep_saves_air_while_the_belt_rests_and_spares_the_pack_it_creeps_back_to():
    line = Line(speed_mm_s=500)
    line.sweep(100, 400)
    line.run_to(150)
    for speed_mm_s, seconds, blowing in [(0, 1.2, False), (-100, 0.1, True), (-100, 0.6, False)]:
        line.speed_mm_s = speed_mm_s
        line.run_for(seconds)
        assert line.schedule.line is blowing
    line.speed_mm_s = 500
    line.run_to(600)
    on_mm, off_mm = line.pulses_mm[-1]
    assert on_mm <= 100 and off_mm >= 400
    assert line.outcomes == [Outcome(None, True, "done")]


def test_on_a_crawling_belt_the_pulse_waits_until_it_cannot_miss():
    line = Line(speed_mm_s=20, position_mm=145)
    line.pack(1, eject=True)
    line.run_to(165)
    assert line.pulses_mm == near((158.3, 158.7))


@pytest.mark.parametrize("pulse_good", [False, True])
def test_hold_rejects_everything_and_a_sweep_ordered_in_it_outlives_it(pulse_good):
    line = Line(pulse_good=pulse_good)
    line.pack(1, eject=False)
    line.schedule.hold(True)
    line.pack(2, eject=False)
    line.run_to(400)
    assert line.outcomes == [Outcome(1, True, "done"), Outcome(2, True, "done")]
    line.sweep(400, 700)
    line.pack(1, eject=False)
    line.schedule.hold(False)
    line.pack(4, eject=False)
    line.pack(6, eject=False)
    line.run_to(1100)
    assert line.pulses_mm == (near((900, 950)) if pulse_good else near((0, 750)))
    assert [(outcome.pack, outcome.eject) for outcome in line.outcomes[2:]] == [
        (4, True),
        (None, True),
        (6, False),
    ]


def test_after_a_hold_nothing_fires_until_the_belt_is_read_again():
    line = Line()
    line.turn()
    line.schedule.hold(True)
    line.schedule.hold(False)
    line.pack(1, eject=True)
    line.run_for(0.2, follow=False)
    assert (line.edges_mm, line.outcomes) == ([], [])


def test_a_pass_pulse_is_cut_by_a_sweep_ordered_over_it():
    line = Line(pulse_good=True)
    line.pack(1, eject=False)
    line.run_to(155)
    line.sweep(155, 400)
    line.run_to(600)
    assert line.pulses_mm == near((150, 160))


def test_with_the_link_down_a_pass_pulse_has_failed():
    line = Line(pulse_good=True)
    line.schedule.link_lost()
    line.pack(1, eject=False)
    line.run_to(300)
    assert line.outcomes == [Outcome(1, False, "failed")]


def test_a_write_is_not_repeated_even_if_the_link_is_back_at_once():
    line = Line(writes_fail=True, position_mm=150)
    line.pack(1, eject=True)
    line.turn()
    line.writes_fail = False
    line.schedule.switched(line.now_s, on=False)
    line.run_to(300)
    assert (line.edges_mm, line.outcomes) == ([], [Outcome(1, True, "failed")])


def test_a_pulse_is_never_shared_across_a_good_pack():
    line = Line(speed_mm_s=10_000, write_s=0.024, position_mm=-1000)
    line.sweep(-500, 150)
    line.pack(2, eject=False)
    line.pack(3, eject=True)
    line.run_to(1200)
    assert line.pulses_mm[:1] == near((-500, 237))


def test_hold_with_the_link_down_has_failed():
    line = Line(writes_fail=True)
    line.pack(1, eject=False)
    line.schedule.hold(True)
    line.run_to(50)
    assert line.outcomes == [Outcome(1, True, "failed")]


def test_no_pass_pulse_rests_on_a_stale_belt_position():
    line = Line(pulse_good=True)
    line.pack(12, eject=False)
    line.turn()
    line.run_for(1, follow=False)
    assert (line.edges_mm, line.outcomes) == ([], [Outcome(12, True, "done")])


def test_the_air_blows_for_as_long_as_the_belt_position_is_stale():
    line = Line()
    line.pack(12, eject=False)
    line.turn()
    line.run_for(1, follow=False)
    line.run_for(0.1)
    [(on_mm, off_mm)] = line.pulses_mm
    assert (on_mm, off_mm) == pytest.approx((1260, 2515), abs=11)
    assert line.outcomes == [Outcome(12, True, "done")]


def test_after_a_stall_the_next_pass_still_gets_an_edge_of_its_own():
    line = Line(pulse_good=True)
    line.pack(1, eject=False)
    line.pack(2, eject=False)
    line.run_to(155)
    line.wait(0.06)
    line.run_to(500)
    assert len(line.pulses_mm) == 2


@quick
@given(
    ejects=st.lists(st.booleans(), min_size=1, max_size=8),
    speed_mm_s=st.floats(600, 10_000),
    pitch_mm=st.floats(LENGTH_MM, 200),
    pulse_s=st.floats(0.002, 0.3),
    valve_s=st.floats(0, 0.015),
    write_s=st.floats(0, 0.002),
    pulse_good=st.booleans(),
)
def test_each_pack_that_needs_a_pulse_gets_one_and_no_other_is_touched(ejects, **belt):
    line = Line(position_mm=-300, **belt)
    for number, eject in enumerate(ejects):
        line.pack(number, eject)
    line.run_to(line.pitch_mm * (len(ejects) + 1))
    assert line.outcomes == [Outcome(number, eject, "done") for number, eject in enumerate(ejects)]
    wanted_mm = [n * line.pitch_mm for n, eject in enumerate(ejects) if eject != line.pulse_good]
    for (on_mm, off_mm), edge_mm in zip(line.pulses_mm, wanted_mm, strict=True):
        assert edge_mm <= on_mm <= edge_mm + 0.1 * LENGTH_MM
        assert on_mm < off_mm <= edge_mm + LENGTH_MM + 0.01


ORDERS = st.lists(
    st.tuples(
        st.sampled_from(["pass", "pass", "eject", "sweep"]),
        st.floats(0, 900),
        st.sampled_from([0, 0, 0, 20, 200]),
    ),
    max_size=7,
)
# Speeds change between turns with no warning, which is harsher than any ramp.
RIDE = st.lists(st.tuples(st.sampled_from([-150, 0, 40, 700, 3000]), st.floats(0.01, 0.2)))


@quick
@example(orders=[("pass", 0, 0), ("pass", 1, 0), ("eject", 87, 0)], ride=[], pulse_good=False)
@given(orders=ORDERS, ride=RIDE, pulse_good=st.booleans())
def test_on_any_ride_what_is_reported_is_what_happened(orders, ride, pulse_good):
    line = Line(position_mm=-20, pulse_good=pulse_good)
    for number, (what, at_mm, doubt_mm) in enumerate(orders):
        if what == "sweep":
            line.sweep(at_mm, at_mm + doubt_mm)
        else:
            line.pack(number, what == "eject", doubt_mm, at_mm)
    on_at_mm = []
    for line.speed_mm_s, seconds in [*ride[:8], (2500, 0.7)]:
        until_s = line.now_s + seconds
        while line.now_s < until_s:
            was_mm, was_on = line.position_mm, line.schedule.line
            line.turn()
            if was_on and line.schedule.line:
                on_at_mm.append(was_mm)

    def had_a_pulse(from_mm, to_mm):
        return any(from_mm <= mm < to_mm for mm in on_at_mm)

    assert not line.schedule.line
    assert len(line.outcomes) == len(orders)
    assert {outcome.delivery for outcome in line.outcomes} <= {"done"}
    ejected = {outcome.pack: outcome.eject for outcome in line.outcomes}
    spans_mm = [(at_mm, at_mm + doubt_mm + LENGTH_MM) for _, at_mm, doubt_mm in orders]
    unwanted_mm = [span for span, order in zip(spans_mm, orders, strict=True) if order[0] != "pass"]
    for number, (what, *_) in enumerate(orders):
        from_mm, to_mm = spans_mm[number]
        in_doubt = any(low < to_mm and from_mm < high for low, high in unwanted_mm)
        if in_doubt:
            assert what == "sweep" or ejected[number]
            assert had_a_pulse(from_mm, to_mm) != pulse_good
        elif not ejected[number]:
            assert had_a_pulse(from_mm, to_mm - 0.1 * LENGTH_MM) == pulse_good
