"""Opening the station's SQLite files: versioned, whole after a crash, readable while written."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from station.errors import StationError

FORMAT = 1


def storable(text: str | None) -> str | None:
    """A file's name need not be valid Unicode, and SQLite refuses text that is not."""
    return text and text.encode(errors="backslashreplace").decode()


@contextmanager
def named_errors(path: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.Error as error:
        code = getattr(error, "sqlite_errorcode", 0) & 0xFF
        advice = {
            sqlite3.SQLITE_CORRUPT: "Move it aside, and the station starts a new one.",
            sqlite3.SQLITE_NOTADB: "Move it aside, and the station starts a new one.",
            sqlite3.SQLITE_BUSY: "Close the other program that is writing to it.",
        }.get(code, "Check the disk's free space and the folder's permissions.")
        raise StationError(f"{path}: {error}. {advice}") from error


def open_to_write(path: Path, schema: str) -> sqlite3.Connection:
    path.parent.mkdir(parents=True, exist_ok=True)
    # SQLite would make it read-only to the group. Another user's reader leaves side files of the
    # same mode behind, and the station could then no longer write.
    with suppress(OSError):
        path.touch(exist_ok=False)
    with named_errors(path), ExitStack() as on_failure:
        database = sqlite3.connect(path, timeout=1, check_same_thread=False)
        on_failure.callback(database.close)
        if not _has_tables(database, path):
            database.execute("PRAGMA auto_vacuum = INCREMENTAL")
            database.executescript(f"BEGIN; {schema} PRAGMA user_version = {FORMAT}; COMMIT;")
        database.execute("PRAGMA journal_mode = WAL")
        # Anything less lets a power cut take back the last half minute of commits.
        database.execute("PRAGMA synchronous = FULL")
        database.execute("PRAGMA journal_size_limit = 8000000")
        on_failure.pop_all()
    return database


def open_to_read(path: Path, schema: str) -> sqlite3.Connection:
    """A file that the station has not written yet reads as an empty one."""
    if path.exists():
        # A reader needs the log beside the file. Without one, no writer has the file open.
        at_rest = not os.access(path.parent, os.W_OK) and not Path(f"{path}-wal").exists()
        address = f"{path.resolve().as_uri()}?{'immutable=1' if at_rest else 'mode=ro'}"
        with named_errors(path), ExitStack() as unless_used:
            database = sqlite3.connect(address, uri=True)
            unless_used.callback(database.close)
            if _has_tables(database, path):
                unless_used.pop_all()
                return database
    database = sqlite3.connect(":memory:")
    database.executescript(schema)
    return database


def _has_tables(database: sqlite3.Connection, path: Path) -> bool:
    found: int = database.execute("PRAGMA user_version").fetchone()[0]
    if found > FORMAT:
        raise StationError(
            f"{path} has format {found}, and this packsight reads format {FORMAT}. "
            "Install the newer packsight that wrote it."
        )
    return found > 0
