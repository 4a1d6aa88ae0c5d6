"""Writing a file whole or not at all."""

import os
import secrets
from collections.abc import Iterable
from pathlib import Path

from ..errors import InputError

PathLike = str | os.PathLike[str]


def check_target(path: PathLike, force: bool = False, inputs: Iterable[PathLike] = ()) -> None:
    """Refuse early, before any work is done, to write over an input or, unless forced, over anything."""
    target = Path(path)
    if not target.exists():
        if not target.parent.is_dir():
            raise InputError(f"{path}: the folder {target.parent} does not exist")
    elif any(Path(source).exists() and target.samefile(source) for source in inputs):
        raise InputError(f"{path}: this is an input, which is never overwritten; choose another name")
    elif not target.is_file():
        raise InputError(f"{path}: this is not a file; choose another name")
    elif not force:
        raise InputError(f"{path}: the file exists; to overwrite it, use --force (force=True in Python)")


def write_file(path: PathLike, data: bytes, force: bool = False, inputs: Iterable[PathLike] = ()) -> None:
    check_target(path, force, inputs)
    draft = Path(path).with_name(f".sheetreg-{secrets.token_hex(6)}.tmp")
    try:
        draft.write_bytes(data)
        draft.replace(path)
    except OSError as failure:
        raise InputError(f"{path}: {failure.strerror}") from None
    finally:
        draft.unlink(missing_ok=True)
