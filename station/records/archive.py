"""Writing the picture archive, in the layout that teach, check and replay read."""

import os
import shutil
from collections.abc import Mapping
from contextlib import suppress
from datetime import date
from hashlib import sha256
from pathlib import Path

from acquisition.frames import Picture
from inspection.findings import GOOD
from station.errors import StationError
from station.records.archive_index import FILE_NAME, FOLDER_NAME, NEAR_MISS, SCHEMA, picture_paths
from station.records.database import named_errors, open_to_write, storable
from station.records.entries import PackRecord
from station.records.fast_png import encode_png
from station.records.settings import BYTES_PER_MB, ArchiveSettings

_MOST_PACKS_A_STEP = 200
_LONGEST_NAME_BYTES = 100
_MB_LEFT_FOR_THE_JOURNAL = 200


class Archive:
    """For one thread at a time.

    A pack is listed in the index before its files exist, and only listed files are ever deleted.
    So a crash leaves no stray file, and pictures that people move or add are safe.
    """

    def __init__(self, data_folder: Path, settings: ArchiveSettings) -> None:
        self._data_folder = data_folder
        self._settings = settings
        self._path = data_folder / FILE_NAME
        self._index = open_to_write(self._path, SCHEMA)
        with named_errors(self._path):
            self._bytes = int(self._index.execute("SELECT total(bytes) FROM packs").fetchone()[0])
            for stem, faces in self._index.execute(
                "SELECT stem, faces FROM packs ORDER BY id DESC LIMIT 1"
            ).fetchall():
                paths = picture_paths(data_folder, stem, faces).values()
                if not any(map(Path.exists, paths)) or any(_draft(p).exists() for p in paths):
                    self._remove(stem)

    def store(self, record: PackRecord, pictures: Mapping[str, Picture]) -> Path:
        """Keep a pack, making room for it. Returns its path without face ending and extension."""
        day = date.fromtimestamp(record.time_s).isoformat()
        kind = self._kind(record)
        stem = f"{day}/{_folder_name(record.recipe)}/{_folder_name(kind)}/{record.number:010d}"
        self._check_free_space()
        files = {face: encode_png(picture) for face, picture in pictures.items()}
        size = sum(map(len, files.values()))
        facts = (record.number, record.time_s, storable(record.recipe), record.version)
        verdict = (record.verdict.reason, storable(kind), record.verdict.score)
        with named_errors(self._path):
            # A number comes twice when a crash has cost the journal its last packs.
            self._remove(stem)
            self._prune_to_size(room_for_bytes=size)
            with self._index:
                self._index.execute(
                    "INSERT INTO packs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                    (*facts, *verdict, stem, " ".join(files), size, day),
                )
                self._index.execute(
                    "REPLACE INTO days SELECT ?, coalesce(max(turn), 0) + 1 FROM days", (day,)
                )
            self._bytes += size
            self._write(stem, files)
        return self._data_folder / FOLDER_NAME / stem

    def prune(self) -> bool:
        """Take one short step towards the bounds, and say whether there may be more to do."""
        with named_errors(self._path):
            return self._prune_to_age() or self._prune_to_size(room_for_bytes=0)

    def close(self) -> None:
        self._index.close()

    def _kind(self, record: PackRecord) -> str:
        if not record.verdict.passed:
            return record.defect or record.verdict.reason
        return NEAR_MISS if self._settings.is_near_miss(record.verdict) else GOOD

    def _check_free_space(self) -> None:
        folder = self._data_folder / FOLDER_NAME
        folder.mkdir(exist_ok=True)
        free_mb = shutil.disk_usage(folder).free / BYTES_PER_MB
        if free_mb < _MB_LEFT_FOR_THE_JOURNAL:
            raise StationError(
                f"{folder}: the disk has {free_mb:.0f} MB free, which is left for the journal. "
                "Free some space, or lower archive.max_mb."
            )

    def _write(self, stem: str, files: Mapping[str, bytes]) -> None:
        paths = picture_paths(self._data_folder, stem, " ".join(files))
        try:
            for face, path in paths.items():
                path.parent.mkdir(parents=True, exist_ok=True)
                with _draft(path).open("wb") as draft:
                    draft.write(files[face])
                    draft.flush()
                    # A power cut could otherwise leave an empty file under the picture's name.
                    os.fsync(draft.fileno())
            for path in paths.values():
                _draft(path).replace(path)
        except OSError:
            self._remove(stem)
            raise

    def _prune_to_size(self, room_for_bytes: int) -> bool:
        allowed = self._settings.max_mb * BYTES_PER_MB - room_for_bytes
        for _ in range(_MOST_PACKS_A_STEP):
            oldest = self._index.execute("SELECT stem FROM packs ORDER BY id LIMIT 1").fetchone()
            if self._bytes <= allowed or not oldest:
                return False
            self._remove(oldest[0])
        return True

    def _prune_to_age(self) -> bool:
        """Age is counted in days that have pictures, so a jump of the clock adds only one."""
        expired = self._index.execute(
            "SELECT day FROM days ORDER BY turn DESC LIMIT 1 OFFSET ?",
            (self._settings.keep_days + 1,),
        ).fetchone()
        if not expired:
            return False
        stems = self._index.execute(
            "SELECT stem FROM packs WHERE day = ? LIMIT ?", (*expired, _MOST_PACKS_A_STEP)
        ).fetchall()
        for (stem,) in stems:
            self._remove(stem)
        if len(stems) < _MOST_PACKS_A_STEP:
            with self._index:
                self._index.execute("DELETE FROM days WHERE day = ?", expired)
        return True

    def _remove(self, stem: str) -> None:
        listed = self._index.execute("SELECT faces, bytes FROM packs WHERE stem = ?", (stem,))
        for faces, size in listed.fetchall():
            for path in picture_paths(self._data_folder, stem, faces).values():
                with suppress(NotADirectoryError):
                    path.unlink(missing_ok=True)
                    _draft(path).unlink(missing_ok=True)
            with suppress(OSError):  # The folder still holds something.
                for folder in Path(stem).parents[:-1]:
                    (self._data_folder / FOLDER_NAME / folder).rmdir()
            with self._index:
                self._index.execute("DELETE FROM packs WHERE stem = ?", (stem,))
            self._bytes -= size


def _draft(path: Path) -> Path:
    return path.with_name(f".{path.stem}.part")


def _folder_name(text: str) -> str:
    """The text itself if it is a harmless name, on Windows too; else its letters and a hash."""
    plain = "".join(letter if letter.isalnum() or letter in "-_. " else "_" for letter in text)
    plain = plain.encode()[:_LONGEST_NAME_BYTES].decode(errors="ignore").strip("-. ")
    if plain and plain == text:
        return text
    return f"{plain}_{sha256(text.encode(errors='backslashreplace')).hexdigest()[:6]}"
