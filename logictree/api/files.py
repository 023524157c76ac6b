"""Writing a file whole or not at all."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from logictree.model.errors import LogicTreeError, OptionError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def whole_file(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose bytes replace the file only if the block ends well."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise OptionError(f"Expected the path of a file to write, not {path!r:.60}.")
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():  # Such as /dev/stdout.
            with open(path, "wb") as stream:
                yield stream
            return
        target = Path(path).resolve()
        if target.is_dir():
            raise OptionError(f"Cannot write {target}: it is a folder.")
        if target.exists() and not os.access(target, os.W_OK):  # Renaming over it would succeed.
            raise OptionError(f"Cannot write {os.fspath(path)}: it is read-only.")
        draft = target.with_name(f".logictree-{secrets.token_hex(4)}.part")
        try:
            with open(draft, "xb") as stream:
                yield stream
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LogicTreeError(f"Cannot write {os.fspath(path)}: {error.strerror}.") from error


def write_whole(path: PathLike, content: str | bytes) -> None:
    with whole_file(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
