"""The network as one more check on a face."""

import math

from inspection.arrays import Picture
from inspection.errors import InspectionError
from inspection.findings import GOOD, RegionScore
from inspection.network.classifier import Classifier
from inspection.network.settings import NetworkSettings


class NetworkCheck:
    """Raises InspectionError where the model cannot serve as a check on this face."""

    def __init__(self, onnx: bytes, settings: NetworkSettings, face: str) -> None:
        self._classifier = Classifier(onnx)
        self._face = face
        self._limit = settings.limit
        card = self._classifier.card
        if card.classes[0] != GOOD:
            raise InspectionError(
                f"{settings.model} has no class `{GOOD}`, so it cannot tell what to reject. "
                f"Its classes are {', '.join(card.classes)}."
            )
        if face not in card.faces:
            raise InspectionError(
                f"{settings.model} was trained on {', '.join(card.faces)}, not on {face}. "
                f"Take {face} out of network.faces, or train with its pictures."
            )

    def score(self, picture: Picture) -> RegionScore:
        """Score the camera's own picture. The distance is NaN, which rejects, if the output is."""
        aligned = self._classifier.aligned(self._face, picture)
        margin = float(self._classifier.margins(self._face, aligned)[1:].max())
        # log2(1 + odds): 1 at even odds, and growing no faster than the screen's distances.
        distance = (max(margin, 0) + math.log1p(math.exp(-abs(margin)))) / math.log(2)
        return RegionScore(distance, self._limit)
