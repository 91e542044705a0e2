"""Where the panel stage keeps each model."""

import re
from hashlib import sha256
from pathlib import Path

PLAIN = re.compile(r"[a-z0-9_][a-z0-9_-]{0,59}")
WINDOWS_DEVICE = re.compile(r"con|prn|aux|nul|com\d|lpt\d")


def model_path(panel_folder: Path, name: str) -> Path:
    """The file of `reflex`, `recommended`, `full`, `cheap` or a named panel."""
    if name == "reflex":
        return panel_folder / "model.npz"
    return panel_folder / "models" / f"{file_stem(name)}.npz"


def file_stem(name: str) -> str:
    """The name itself if every disk can hold it. Any other gets a digest, which keeps "CRP" apart from "crp"."""
    if PLAIN.fullmatch(name) and not WINDOWS_DEVICE.fullmatch(name):
        return name
    readable = re.sub(r"[^a-z0-9]+", "_", name.lower()).strip("_")[:40]
    digest = sha256(name.encode(errors="replace")).hexdigest()[:8]
    return f"{readable or 'panel'}+{digest}"
