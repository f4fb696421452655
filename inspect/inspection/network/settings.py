"""The `network:` section of a recipe."""

from pathlib import Path

from pydantic import Field

from inspection.section import Face, Section


class NetworkSettings(Section):
    """A learned check beside the screen. It can reject a pack, and never clears one."""

    model: Path = Field(description="The ONNX file that `packsight network train` wrote.")
    faces: tuple[Face, ...] = Field(
        min_length=1, description="The faces to check. The model must have been trained on each."
    )
    limit: float = Field(
        1.0,
        ge=0.01,
        le=10,
        description="Lower is stricter. At 1, a face is rejected when the network finds any fault "
        "likelier than good; at 2, three times as likely; at 0.5, 0.4 times.",
    )
