"""The model file: a NumPy `.npz` with a JSON description, plain arrays and a checksum. See docs/models.md."""

import json
import zipfile
from hashlib import sha256
from io import BytesIO
from pathlib import Path
from typing import Any

import numpy as np

from wdbc_cli import __version__
from wdbc_cli.errors import InputError
from wdbc_cli.model import format_1, schema
from wdbc_cli.study.panels.panel_model import PanelModel

FORMAT = 2
CHECKSUM_LABEL = b"sha256:"
CHECKSUM_LENGTH = 64  # The file's last bytes, in the zip's comment: the digest of all the bytes before them
DAMAGE = (
    zipfile.BadZipFile,
    ArithmeticError,
    AttributeError,
    EOFError,
    LookupError,
    MemoryError,
    OSError,
    RuntimeError,
    TypeError,
    ValueError,
)


def write_model(path: Path, model: PanelModel) -> None:
    arrays: dict[str, Any] = {}
    description = {"format": FORMAT, "written_by": __version__, "model": schema.describe(model, arrays)}
    buffer = BytesIO()
    np.savez(buffer, description=np.bytes_(json.dumps(description, allow_nan=False)), **arrays)
    with zipfile.ZipFile(buffer, "a") as archive:
        archive.comment = CHECKSUM_LABEL + bytes(CHECKSUM_LENGTH)
    body = buffer.getvalue()[:-CHECKSUM_LENGTH]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(body + checksum(body))


def checksum(body: bytes) -> bytes:
    return sha256(body).hexdigest().encode()


def read_model(path: Path) -> PanelModel:
    if not path.is_file():
        raise InputError(f'There is no model at "{path}". Make one with "wdbc run", or name one with --model.')
    content = path.read_bytes()
    try:
        arrays = arrays_in(content)
        description = json.loads(arrays["description"].item())
        if description["format"] <= FORMAT:
            return tried(schema.build(current_description(description, content), arrays))
    except DAMAGE as error:
        raise InputError(
            f'"{path}" is damaged, has been edited, or is not a wdbc model. Make it again with "wdbc run --force".'
        ) from error
    raise InputError(
        f'"{path}" has format {description["format"]}, from a later version of wdbc; this one reads up to {FORMAT}. '
        "Upgrade wdbc."
    )


def arrays_in(content: bytes) -> dict[str, np.ndarray]:
    with zipfile.ZipFile(BytesIO(content)) as archive:
        # No release compresses a model, so none can unpack to more than its size.
        if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
            raise ValueError("it is compressed")
        if archive.testzip():
            raise ValueError("an array fails its CRC")
    with np.load(BytesIO(content), allow_pickle=False) as arrays:
        return dict(arrays)


def current_description(description: dict[str, Any], content: bytes) -> Any:
    """The model in the words of the current format."""
    if description["format"] == 1:
        return format_1.migrate(description["content"])
    if checksum(content[:-CHECKSUM_LENGTH]) != content[-CHECKSUM_LENGTH:]:
        raise ValueError("its checksum is wrong")
    return description["model"]


def tried(model: PanelModel) -> PanelModel:
    """The model, once a trial row has shown that its parts fit together."""
    trial = np.zeros((1, len(model.columns)))
    model.protocol.apply(trial)
    if not all(np.isfinite(step.predictor(trial)).all() for step in model.protocol.steps):
        raise ValueError("its weights are not finite")
    return model
