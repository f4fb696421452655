from station.recipes.previous import MOST_KEPT, keep_previous


def test_only_the_latest_copies_stay_and_those_that_people_made_their_own(tmp_path):
    for name in ("recipe.yaml", "model.npz"):
        (tmp_path / name).write_text("as it was")
    # Dated ahead, as after a clock that was set back: the copy just made must stay all the same.
    dated = [f"2999-01-{day:02}_060000_000" for day in range(1, MOST_KEPT + 3)]
    for name in (*dated, "approved"):
        (tmp_path / "previous" / name).mkdir(parents=True)
    (tmp_path / "previous" / dated[0] / "notes.txt").touch()
    newest = keep_previous(tmp_path)
    assert (newest / "model.npz").read_text() == "as it was"
    left = {path.name for path in (tmp_path / "previous").iterdir()}
    assert left == {newest.name, *dated[3:], dated[0], "approved"}
