"""Writing a file whole or not at all."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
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


def check_folder(path: PathLike, force: bool = False) -> None:
    if (folder := Path(path)).exists() and not folder.is_dir():
        raise InputError(f"{path}: this is a file, and a folder is needed")
    if folder.exists() and not force and any(folder.iterdir()):
        raise InputError(f"{path}: the folder is not empty; to overwrite what is in it, use --force")


def write_file(path: PathLike, data: bytes, force: bool = False, inputs: Sequence[PathLike] = ()) -> None:
    check_target(path, force, inputs)
    write_files({Path(path): data}, force)


def write_files(files: Mapping[Path, bytes], force: bool = False, inputs: Sequence[PathLike] = ()) -> None:
    """All are written beside their places first, so that a failure leaves nothing behind."""
    drafts: dict[Path, Path] = {}
    made: list[Path] = []
    try:
        for path, data in files.items():
            for folder in (parent for parent in reversed(path.parents) if not parent.exists()):
                folder.mkdir()
                made.append(folder)
            check_target(path, force, inputs)
            drafts[path] = path.with_name(f".sheetreg-{os.urandom(6).hex()}.tmp")
            drafts[path].write_bytes(data)
        for path, draft in drafts.items():
            draft.replace(path)
    except OSError as failure:
        raise InputError(f"{path}: {failure.strerror}") from None
    finally:
        for draft in drafts.values():
            draft.unlink(missing_ok=True)
        for folder in reversed(made):
            with suppress(OSError):  # it is not empty, since all went well
                folder.rmdir()
