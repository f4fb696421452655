from dataclasses import replace

import cv2
import numpy as np

from inspection.critic import suspicion
from inspection.learning.descent import Trainer, averaged
from inspection.learning.flaws import spoil
from inspection.whitening import Scales
from tests.inspection.things import UNSEEN, cloth, model_of, tin, verdict_of


def test_training_learns_a_rule_that_no_straight_line_draws():
    random = np.random.default_rng(0)
    clues = random.standard_normal((4000, 3, 4), np.float32)
    product = clues[:, 0, 1] * clues[:, 2, 3]
    sound, flawed = np.flatnonzero(product < -0.2), np.flatnonzero(product > 0.2)
    clues = 30 * clues + 100  # Clues come in any unit.
    trainer = Trainer(clues.copy())
    critic = averaged([trainer.train(sound[100:], flawed[100:], 400, random) for _ in range(2)])
    # A face of one tile has one place at each scale.
    low, high = (
        [suspicion(critic, tile, Scales(1, 1)).item() for tile in clues[own[:100]]]
        for own in (sound, flawed)
    )
    assert np.percentile(low, 90) < np.percentile(high, 10)


def test_planting_changes_a_copy_where_it_says():
    good = cloth(0)
    spoilt, weights = spoil(good, cloth(1), np.random.default_rng(0))
    rims = weights > 0
    changed = (spoilt != good).reshape(20, 8, 30, 8).any(axis=(1, 3))
    assert np.array_equal(good, cloth(0))
    assert 0 < rims.mean() < 0.5
    assert changed[rims].mean() > 0.95


def test_the_critic_catches_a_worn_patch_that_distances_pass():
    def wear(picture):
        picture[50:110, 70:170] = 30 + 0.75 * picture[50:110, 70:170]

    model = model_of(cloth)
    face = model.faces["front"]
    alone = replace(face, tiles=replace(face.tiles, critic=None))

    def rejects(model, **how):
        return sum(not verdict_of(model, cloth(seed, **how)).passed for seed in UNSEEN)

    assert rejects(model) <= 1
    assert rejects(model, spoil=wear) >= 15
    assert rejects(replace(model, faces={"front": alone}), spoil=wear) <= 5


def test_a_critic_that_suspects_nothing_cannot_clear_what_distances_reject():
    def smudge(scene):
        scene[50:110, 110:170] = cv2.GaussianBlur(scene, (0, 0), 0.75)[50:110, 110:170]

    model = model_of(tin)
    face = model.faces["front"]
    trusting = replace(face.tiles, critic=replace(face.tiles.critic, prior=-1e6))
    model = replace(model, faces={"front": replace(face, tiles=trusting)})
    for seed in UNSEEN:
        assert verdict_of(model, tin(seed)).passed
        assert not verdict_of(model, tin(seed, spoil=smudge)).passed
