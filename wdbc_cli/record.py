"""`stage.json`, which says how a stage's folder came to be."""

import hashlib
import json
from dataclasses import asdict, dataclass, field
from pathlib import Path
from typing import Any

from pydantic import TypeAdapter, ValidationError

from wdbc_cli.files import digest, write_whole

RECORD = "stage.json"


@dataclass(frozen=True)
class Record:
    code: str
    settings: dict[str, Any]
    inputs: dict[str, str]  # The digests of the user's files, and the fingerprints of earlier stages
    flags: dict[str, Any]
    params_file: str | None  # If one was named
    table: str | None = None  # The digest of the study's table
    home: str | None = None  # The study's own params.yaml, from the folder that holds the stages
    out: str = "artifacts"  # That folder's name. Under another name, the stage is a copy
    look: str = ""  # Equal for any two runs that draw equal results alike
    forerunners: list[str] = field(default_factory=list)  # Fingerprints of the same work by other versions of wdbc
    notes: list[str] = field(default_factory=list)
    versions: dict[str, str] = field(default_factory=dict)
    files: dict[str, str] = field(default_factory=dict)  # Path -> digest

    @property
    def fingerprint(self) -> str:
        """Equal for any two runs that must give equal results."""
        return hashlib.sha256(json.dumps([self.code, self.settings, self.inputs]).encode()).hexdigest()

    def stands_for(self, fingerprint: str) -> bool:
        return fingerprint in (self.fingerprint, *self.forerunners)

    def unchanged(self, folder: Path, name: str) -> bool:
        """Whether this is one of the stage's files, as it was written."""
        return name in self.files and (folder / name).is_file() and digest(folder / name) == self.files[name]

    def intact(self, folder: Path) -> bool:
        return "metrics.json" in self.files and all(self.unchanged(folder, name) for name in self.files)


_SCHEMA = TypeAdapter(Record)


def read_record(folder: Path) -> Record | None:
    """None if it is missing, damaged or of an unknown shape."""
    try:
        return _SCHEMA.validate_json((folder / RECORD).read_bytes())
    except (FileNotFoundError, NotADirectoryError, IsADirectoryError, ValidationError):
        return None


def write_record(folder: Path, record: Record) -> None:
    write_whole(folder / RECORD, json.dumps(asdict(record), indent=2))


def file_names(folder: Path) -> list[str]:
    paths = (path for path in folder.rglob("*") if path.is_symlink() or not path.is_dir())
    return sorted(path.relative_to(folder).as_posix() for path in paths)


def digests(folder: Path) -> dict[str, str]:
    return {name: digest(folder / name) for name in file_names(folder)}
