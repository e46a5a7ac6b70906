"""Saves a file so that a full disk or a kill never costs the file that it replaces.

This is written by hand because boltons' atomic_save leaves its draft behind on a full disk, and safer does not
wait for the disk before it renames.
"""

import errno
import io
import os
import secrets
import shutil
import zipfile
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from recaudit.data.errors import CannotSaveError

_OPEN_STREAMS = ("/dev/stdout", "/dev/stderr", "/dev/fd/", "/proc/")


def save_file(path: str | os.PathLike[str], content: bytes) -> None:
    """Write `content` to `path`. A file that is there is replaced only once the new one is whole.

    A link is followed and the old file's permissions are kept. A pipe or a device is simply written to.
    A store is never replaced.
    """
    path = Path(path)
    try:
        if str(path).startswith(_OPEN_STREAMS) or (path.exists() and not path.is_file()):
            with path.open("ab") as stream:
                stream.write(content)
        elif _is_database(path):
            raise CannotSaveError(f"{path} is the store itself, or another database. Choose another file.")
        else:
            _replace(Path(os.path.realpath(path)), content)
    except (BrokenPipeError, CannotSaveError):
        raise
    except OSError as error:
        reason = "its folder does not exist" if error.errno == errno.ENOENT else error.strerror
        raise CannotSaveError(f"{path} cannot be written: {reason}.") from error


def _is_database(path: Path) -> bool:
    if not path.exists():
        return False
    with path.open("r+b") as file:  # fails for a write-protected file, which a rename would replace
        return file.read(12)[8:] == b"DUCK"


def _replace(target: Path, content: bytes) -> None:
    draft = target.with_name(f".recaudit-{secrets.token_hex(6)}.part")
    try:
        with draft.open("xb") as file:
            with suppress(OSError):  # there is no old file, or the disk keeps no permissions
                shutil.copymode(target, draft)
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    finally:
        draft.unlink(missing_ok=True)


def zipped(files: Mapping[str, bytes]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, each in files.items():
            archive.writestr(name, each)
    return content.getvalue()
