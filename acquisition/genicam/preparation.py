"""Setting a camera up for its place on the line, and refusing one that cannot do the job."""

from dataclasses import dataclass
from string import Template

from acquisition.errors import AcquisitionError
from acquisition.genicam.features import FLOAT_TOLERANCE, Features, Step
from acquisition.genicam.pixels import PixelFormat
from acquisition.genicam.settings import CameraSettings
from acquisition.genicam.sizing import Scan, Sizing

_MODE = "AcquisitionMode"
_ENCODER_CHUNK: list[Step] = [
    ("ChunkModeActive", "true"),
    ("ChunkSelector", "EncoderValue"),
    ("ChunkEnable", "true"),
]
_TRIGGER_CHUNK: list[Step] = [
    ("CounterSelector", "Counter0"),
    ("CounterEventSource", "FrameTrigger"),
    ("ChunkModeActive", "true"),
    ("ChunkSelector", "CounterValue"),
    ("ChunkEnable", "true"),
]


@dataclass(frozen=True, slots=True)
class Chunks:
    """The features that come with each frame, where the camera has them."""

    encoder: str | None
    triggers: str | None


def set_up(features: Features, camera: CameraSettings, sizing: Sizing) -> Chunks:
    encoder, triggers = camera.encoder_chunk, camera.trigger_chunk
    if camera.standard_features:
        try:
            _write_standard(features, camera, sizing)
        except AcquisitionError as error:
            raise AcquisitionError(
                f"{error}. For a maker's own names, set standard_features: false and list features."
            ) from error
        if not encoder and sizing.scan and sizing.scan.divider and features.offer(_ENCODER_CHUNK):
            encoder = "ChunkEncoderValue"
        if not triggers and features.offer(_TRIGGER_CHUNK):
            triggers = "ChunkCounterValue"
    for entry in camera.features:
        for name, text in entry.items():
            features.write(name, _fill_in(name, text, sizing))
    _check_ability(features, sizing)
    return Chunks(encoder, triggers)


def _write_standard(features: Features, camera: CameraSettings, sizing: Sizing) -> None:
    features.write(_MODE, "Continuous")
    features.offer([("ExposureMode", "Timed")])
    features.offer([("ExposureAuto", "Off")])
    if features.readable("ExposureTime") or not camera.on_bench:
        features.write("ExposureTime", round(sizing.exposure_us, 1))
    if sizing.scan:
        for name, value in _line_steps(camera, sizing.scan):
            features.write(name, value)
    if features.readable("TriggerSelector"):
        features.write("TriggerSelector", "FrameStart")
    features.write("TriggerMode", "On")
    features.write("TriggerSource", camera.trigger)
    if not camera.on_bench:
        features.write("TriggerActivation", "RisingEdge")


def _line_steps(camera: CameraSettings, scan: Scan) -> list[Step]:
    steps: list[Step] = [("Height", scan.height), ("TriggerSelector", "LineStart")]
    if not scan.divider:
        return [*steps, ("TriggerMode", "Off"), ("AcquisitionLineRate", scan.line_rate_hz)]
    return [
        *steps,
        ("EncoderSelector", "Encoder0"),
        ("EncoderSourceA", camera.encoder_inputs[0]),
        ("EncoderSourceB", camera.encoder_inputs[1]),
        ("EncoderMode", "FourPhase" if camera.counts_per_pulse == 1 else "HighResolution"),
        # Only new ground gives lines, so a belt that creeps back does not scan a pack twice.
        ("EncoderOutputMode", "PositionUp"),
        ("EncoderDivider", scan.divider),
        ("TriggerMode", "On"),
        ("TriggerSource", "Encoder0"),
    ]


def _fill_in(name: str, text: str, sizing: Sizing) -> str:
    values: dict[str, float] = {"exposure_us": int(sizing.exposure_us) or sizing.exposure_us}
    if scan := sizing.scan:
        values |= {"height": scan.height, "line_rate_hz": round(scan.line_rate_hz)}
        values |= {"divider": scan.divider} if scan.divider else {}
    try:
        return Template(text).substitute(values)
    except (KeyError, ValueError):
        allowed = ", ".join(f"${key}" for key in values)
        raise AcquisitionError(f"{name}: {text} is not known. Allowed: {allowed}") from None


def _check_ability(features: Features, sizing: Sizing) -> None:
    """Made last, as the limits move with the pixel format, the size and the listed features."""
    # Any other mode would deliver its few frames, and then look like an empty belt.
    if features.readable(_MODE) and (mode := features.read(_MODE)) != "Continuous":
        raise AcquisitionError(f"{_MODE} is {mode}. Add the feature `- {_MODE}: Continuous`.")
    if features.readable("PixelFormat"):
        PixelFormat.named(features.read("PixelFormat"))
    if features.readable("ExposureTime"):
        exposure_us = features.read("ExposureTime")
        if exposure_us > sizing.longest_exposure_us * (1 + FLOAT_TOLERANCE):
            raise AcquisitionError(
                f"ExposureTime is {exposure_us:g} us, and the longest at top speed is "
                f"{sizing.longest_exposure_us:.1f} us"
            )
    name, needed_hz = "AcquisitionFrameRate", sizing.frames_per_s
    if sizing.scan:
        name, needed_hz = "AcquisitionLineRate", sizing.scan.line_rate_hz
    if features.readable(name) and (most_hz := features.bounds(name)[1]) < needed_hz:
        raise AcquisitionError(
            f"top speed needs an {name} of {needed_hz:.0f} Hz, and the camera's highest is "
            f"{most_hz:.0f} Hz. Lower the speed or the resolution."
        )
    if features.readable("DeviceLinkSpeed") and features.readable("PayloadSize"):
        needed_bytes_s = features.read("PayloadSize") * sizing.frames_per_s
        if needed_bytes_s > (link_bytes_s := features.read("DeviceLinkSpeed")):
            raise AcquisitionError(
                f"top speed needs {needed_bytes_s / 1e6:.0f} MB/s, and the camera's link carries "
                f"{link_bytes_s / 1e6:.0f} MB/s. Check the cable, or use a Bayer format."
            )
