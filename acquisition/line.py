"""The geometry of the belt, which every source and the tracker share."""

from pydantic import Field

from acquisition.section import Section


class Line(Section):
    """Distances along the belt. The trigger sees a pack's leading edge.

    With real cameras, `pitch_mm` and `rejector_at_mm` are required.
    """

    pitch_mm: float = Field(
        150, ge=20, le=5000, description="From one pack to the next, where they are closest."
    )
    rejector_at_mm: float = Field(900, ge=20, le=50_000, description="From the trigger to the jet.")
    pack_length_mm: float = Field(87, ge=5, le=2000, description="The pack's side along the belt.")
