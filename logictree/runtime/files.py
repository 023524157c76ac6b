"""Writing a file whole or not at all, and reading a model's text."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO, TypeAlias

from logictree.runtime.errors import LogicTreeError, ModelError, OptionError

PathLike: TypeAlias = str | os.PathLike[str]


@contextmanager
def whole_file(path: PathLike) -> Iterator[BinaryIO]:
    """A stream whose bytes replace the file only if the block ends well."""
    with _draft_for(path) as draft:
        with open(draft or path, "wb") as stream:
            yield stream
        if draft:
            target = Path(path).resolve()
            if target.is_file():
                shutil.copymode(target, draft)
            draft.replace(target)


def require_writable(path: PathLike) -> None:
    """Raise the error that `whole_file` would, and change nothing."""
    with _draft_for(path):
        pass


@contextmanager
def _draft_for(path: PathLike) -> Iterator[Path | None]:
    """An empty file beside the target, removed afterwards. None for a device or a pipe."""
    if not isinstance(path, str | os.PathLike) or "\0" in str(path):
        raise OptionError(f"Expected the path of a file to write, not {path!r:.60}.")
    try:
        if Path(path).is_char_device() or Path(path).is_fifo():  # Such as /dev/stdout.
            yield None
            return
        target = Path(path).resolve()
        if target.is_dir():
            raise OptionError(f"Cannot write {target}: it is a folder.")
        if target.exists() and not os.access(target, os.W_OK):  # Renaming over it would succeed.
            raise OptionError(f"Cannot write {os.fspath(path)}: it is read-only.")
        draft = target.with_name(f".logictree-{secrets.token_hex(4)}.part")
        draft.touch(exist_ok=False)
        try:
            yield draft
        finally:
            draft.unlink(missing_ok=True)
    except BrokenPipeError:
        raise
    except OSError as error:
        raise LogicTreeError(f"Cannot write {os.fspath(path)}: {error.strerror}.") from error


def decoded(content: bytes, source: str) -> str:
    """A file's UTF-8 text, which must not be blank."""
    try:
        text = content.decode("utf-8-sig")
    except UnicodeDecodeError as error:
        line = content.count(b"\n", 0, error.start) + 1
        raise ModelError(
            f"{source} is not UTF-8 text at line {line}.", "Save it with the UTF-8 encoding."
        ) from None
    if not text or text.isspace():
        raise ModelError(f"{source} is empty.")
    return text


def write_whole(path: PathLike, content: str | bytes) -> None:
    with whole_file(path) as stream:
        stream.write(content.encode() if isinstance(content, str) else content)
