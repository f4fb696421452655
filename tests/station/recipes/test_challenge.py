import shutil

import pytest

from station.errors import StationError
from station.recipes import checking
from station.recipes.brands import matching_recipe
from station.recipes.challenge import Challenge, Challenger, run_challenge
from station.recipes.store import load_recipe
from station.recipes.teaching import teach_recipe
from tests.station.recipes.brand import add_lines, line_pack, save, set_limit, teach_packs


def test_a_recipe_needs_no_challenge_set(recipe):
    assert run_challenge(load_recipe(recipe)) == Challenge()
    (recipe / "challenge" / "good").mkdir(parents=True)
    assert run_challenge(load_recipe(recipe)) == Challenge()


@pytest.mark.parametrize("name", ["missing_cap/7", "loose", "good"])
def test_limits_that_let_a_known_bad_pack_through_are_refused_by_its_name(recipe, name):
    save(recipe / "challenge" / name, line_pack(7, "missing_cap"))
    save(recipe / "challenge" / "Good" / "1", line_pack(1))
    assert run_challenge(load_recipe(recipe)) == Challenge(bad_packs=1, good_packs=1)
    set_limit(recipe, 10)
    add_lines(recipe, "faces: {front: {limit: 10}, top: {limit: 10}}")
    with pytest.raises(StationError, match=rf"would pass: {name} \(score 0\.\d\d\)\."):
        run_challenge(load_recipe(recipe))


def test_rejected_good_packs_and_packs_that_prove_nothing_are_warnings(recipe):
    save(recipe / "challenge/good/1", line_pack(1))
    save(recipe / "challenge/spot/2", {"front": line_pack(2)["front"]})
    set_limit(recipe, 0.1)
    good, half = run_challenge(load_recipe(recipe)).warnings
    assert "good/1 is known to be good, but is rejected" in good
    assert "spot/2 proves nothing" in half


def test_an_edit_waits_only_for_the_pictures_that_it_measures_anew(recipe, monkeypatch):
    read, read_picture = [], checking.read_picture
    monkeypatch.setattr(checking, "read_picture", lambda p: read.append(p.stem) or read_picture(p))
    challenger = Challenger()

    def pictures_read():
        read.clear()
        challenger.run(load_recipe(recipe))
        return sorted(read)

    save(recipe / "challenge/7", line_pack(7, "missing_cap"))
    assert pictures_read() == ["7_front", "7_top"]
    set_limit(recipe, 0.9)
    assert pictures_read() == []
    add_lines(recipe, "faces: {top: {regions: {seal: {box: [0, 0, 9, 9]}}}}")
    assert pictures_read() == ["7_top"]
    save(recipe / "challenge/7", line_pack(7))
    with pytest.raises(StationError, match="would pass: 7"):
        pictures_read()


def test_remembered_distances_meet_the_new_limits(recipe):
    save(recipe / "challenge/7", line_pack(7, "missing_cap"))
    challenger = Challenger()
    challenger.run(load_recipe(recipe))
    set_limit(recipe, 10)
    add_lines(recipe, "faces: {front: {limit: 10}, top: {limit: 10}}")
    with pytest.raises(StationError, match="would pass: 7"):
        challenger.run(load_recipe(recipe))


def test_a_run_of_another_brand_is_matched_to_its_recipe(recipe):
    teach_recipe({"good": teach_packs(brand="ember")}, recipe.with_name("ember"))
    (shutil.copytree(recipe, recipe.with_name("broken")) / "model.npz").unlink()
    loose = shutil.copytree(recipe, recipe.with_name("loose"))
    set_limit(loose, 10)
    add_lines(loose, "faces: {front: {limit: 10}, top: {limit: 10}}")
    current = load_recipe(recipe)
    assert matching_recipe(current, [line_pack(n, brand="ember") for n in range(5)]) == "ember"
    assert matching_recipe(current, [line_pack(n, "missing_cap") for n in range(5)]) is None
