from pathlib import Path
from typing import Annotated, Literal

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic import Field, SecretStr

from station.errors import StationError
from station.settings.section import Section
from station.settings.yaml_file import read_yaml


class Serial(Section):
    kind: Literal["serial"]
    port: Path
    serial: int = 0
    stop_bits: Literal[1, 2] = 1


class Modbus(Section):
    kind: Literal["modbus"]
    coil: int = Field(ge=0, le=65535, description="The jet's coil.")


class Broker(Section):
    password: SecretStr | None = None


class Region(Section):
    box: tuple[float, float, float, float] = (0, 0, 1, 1)
    limit: float = Field(1.0, gt=0, le=10)


class Example(Section):
    limit: float = Field(1.0, gt=0, le=10)
    count: int = 0
    name: str = ""
    shadow: bool = False
    data: Path = Path("var")
    jet: Annotated[Serial | Modbus, Field(discriminator="kind")] | None = None
    broker: Broker | None = None
    regions: dict[str, Region] = Field(default_factory=dict)


@pytest.fixture(scope="module")
def read(tmp_path_factory):
    path = tmp_path_factory.mktemp("settings") / "example.yaml"

    def read(text):
        path.write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_yaml(path, Example)

    return read


@pytest.mark.parametrize(
    ("text", "key", "meant"),
    [
        ("count: 010", "count", 10),
        ("name: 010", "name", "010"),
        ("name: 6:30", "name", "6:30"),
        ("name: off", "name", "off"),
        ("shadow: off", "shadow", False),
        ("shadow: Yes", "shadow", True),
        ("limit: 1e-3", "limit", 0.001),
        ("limit: .5", "limit", 0.5),
        ("\ufeff# 限值\uff1a越小越严\r\nlimit: 2 # 注释\r\n", "limit", 2),
        ("\t# note\nlimit:\t2\t# note\n\t\n", "limit", 2),
        ("limit:\xa02", "limit", 2),
        ("---\nlimit: 2\n---\n", "limit", 2),
        ("name: 包装机\uff0c二号", "name", "包装机\uff0c二号"),
        ("regions:\n  # seal: {}\n", "regions", {}),
        ("broker: null", "broker", None),
    ],
)
def test_a_value_reads_as_it_was_meant(read, text, key, meant):
    assert getattr(read(text), key) == meant


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("name: a\nlimit: 0,5", "line 2: limit: expected a number, above 0 and at most 10, not"),
        ("limit: 0,5", "Decimals take a point"),
        ("limit: .nan", "limit: expected a number"),
        ("limit: nan", "limit: expected a number"),
        ("limit: 11", "at most 10, not '11'"),
        ("limit:", "limit: expected a number"),
        ("name:", "name: has no value"),
        ("count: 6:30", "count: expected a whole number"),
        ("shadow: maybe", "expected true or false"),
        ("limit: 1\nname: a\nlimit: 2", "line 3: limit is already set on line 1"),
        ("name: a\nlimt: 1", "line 2: limt is no setting. Did you mean limit?"),
        ("jet:\n  kind: modbus\n  coyl: 1", "line 3: jet.coyl is no setting. Did you mean coil?"),
        ("jet:\n  kind: modbus", "line 1: jet: coil is missing. The jet's coil"),
        ("jet:\n  kind: Modbus", "line 2: jet.kind: Did you mean modbus? Allowed: serial, modbus"),
        ("jet:\n  coil: 1", "jet: kind is missing. Allowed: serial, modbus"),
        ("jet:\n  kind: serial\n  serial: 1\n  port: []", "line 4: jet.port: expected a path"),
        ("regions:\n  seal:\n    box: [1, 2, 3]", "line 3: regions.seal.box: expected a list of 4"),
        ("regions:\n  seal:\n    box: [1, x, 3, 4]", "regions.seal.box[2]: expected a number"),
        ("regions:\n\tseal: {}", "line 2: indent with plain spaces"),
        (
            "name: a\nlimit\uff1a2\ncount: 1",
            'line 2: expected `key: value`. The line holds "\uff1a"',
        ),
        ("limit\uff1a2\n\ncount: 1", "line 1: expected `key: value`. The line holds"),
        ("regions:\n  seal:\n    box: [1\uff0c2\uff0c3\uff0c4]", "U+FF0C"),
        ("limit: \uff12", 'type "2" instead'),
        ("data: var \uff03 note", "U+FF03"),
        ("data: \u201cvar\u201d", "a straight quote"),
        ("name: a\nlimit:2", "line 2: expected `key: value`. Write a colon and a space"),
        ("name: a\n  limit 2", "line 2: expected one `key: value`"),
        ("name: a\n  limit: 2", "line 2: expected one `key: value`, indented like"),
        ("regions:\n  seal:\n    box: [1, 2", "line 3: a [ or { is not closed"),
        ("limit: 1\n---\nlimit: 2", "line 3: a second document"),
        ("name: !!python/name:os.system", "tags are not allowed"),
        ("", "holds no settings"),
        ("# only this\n", "holds no settings"),
        ("limit: 1\n\0\0\0", "line 2: a control character"),
        ("limit: 1\n# 限值".encode("gbk"), "line 2: not UTF-8"),
        ("limit: 1".encode("utf-16"), "line 1: not UTF-8"),
        pytest.param("#" * 200_000, "larger than the 128 KB allowed", id="size"),
        pytest.param("name: " + "[" * 50_000, "nested more than 16 deep", id="nesting"),
        ("name: &a [*a]", "no such anchor"),
    ],
)
def test_a_refusal_says_where_and_what_is_allowed(read, text, said):
    with pytest.raises(StationError, match=r"example\.yaml") as refusal:
        read(text)
    assert said in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_aliases_and_merges_work_but_cannot_multiply_without_bound(read):
    regions = read(
        "regions:\n  a: &a {limit: 2, box: [1, 2, 3, 4]}\n  b: {<<: *a, limit: 3}"
    ).regions
    assert regions["b"] == Region(limit=3, box=(1, 2, 3, 4))
    layers = [f"a{n + 1}: &a{n + 1} [{', '.join([f'*a{n}'] * 9)}]" for n in range(12)]
    with pytest.raises(StationError, match="more than 10,000 values"):
        read("\n".join(["a0: &a0 x", *layers]))


def test_paths_are_relative_to_the_file_and_so_are_their_defaults(read):
    example = read("jet: {kind: serial, port: links/jet, stop_bits: 2}")
    assert example.data.is_absolute()
    assert (example.data.parent / "example.yaml").exists()
    assert example.jet.port == example.data.parent / "links" / "jet"
    assert example.jet.stop_bits == 2
    assert read(r"jet: {kind: serial, port: links\jet}").jet.port == example.jet.port


@pytest.mark.parametrize(
    "line",
    [
        "password: [hunter2]",
        "password: *hunter2",
        "password: !hunter2",
        "password: 'hunter2",
        "password: hunter2: x",
        "password:hunter2",
        "{password:hunter2}",
        "pasword: hunter2",
    ],
)
def test_no_refusal_repeats_a_secret(read, line):
    with pytest.raises(StationError) as refusal:
        read(f"broker:\n  {line}")
    assert "hunter2" not in str(refusal.value)


WORDS = ["limit", "jet", "kind", "serial", "regions", "box", "1", "&a", "*a", "<<", "~", "? "]


@settings(max_examples=300, derandomize=True, deadline=None)
@given(
    st.lists(st.sampled_from([*WORDS, *"[]{},'\"#|\t\n", ": ", ":\n  ", "- ", " "]), max_size=14)
)
def test_any_text_is_read_or_refused_and_never_crashes(read, pieces):
    try:
        assert 0 < read("".join(pieces)).limit <= 10
    except StationError as refusal:
        assert "example.yaml" in str(refusal)
