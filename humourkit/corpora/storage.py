"""Finding a public corpus's files: in the user's folder, in the cache, or at their pinned commit."""

import gzip
import hashlib
import os
import zlib
from codecs import BOM_UTF8
from dataclasses import dataclass
from itertools import product
from pathlib import Path

import platformdirs

from humourkit.corpora.public.manifest import DATA, PinnedFile
from humourkit.errors import CorpusUnavailableError, InputError
from humourkit.outputs import whole_file

_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Storage:
    """Where public corpora are kept.

    Attributes:
        data_dir: A folder of the user's own copies, looked in first. By default, `$HUMOURKIT_DATA`.
        offline: Forbids downloads, as `HUMOURKIT_OFFLINE=1` does.
        progress: Shows a bar while a file downloads.
    """

    data_dir: Path | str | None = None
    offline: bool = False
    progress: bool = False

    @property
    def is_offline(self) -> bool:
        """Whether downloads are forbidden, here or by the environment."""
        return self.offline or os.environ.get("HUMOURKIT_OFFLINE", "").lower() not in ("", "0", "false", "no")

    def on_disk(self, file: PinnedFile) -> Path | None:
        """Return the path of a copy that matches the pinned hash, or None. An edited own copy is an error."""
        if file.source.repository is None:
            return DATA / file.path
        if (own := self._own_copy(file)) and own.is_file():
            if not _is_pinned(own, file):
                raise InputError(
                    f"{own} is not the file at {_page_of(file)}: it differs by more than its line ends. "
                    "Restore it, or name it by its path to read it as a corpus of your own."
                )
            return own
        cached = self._cached_copy(file)
        return cached if cached.is_file() and _is_pinned(cached, file) else None

    def fetch(self, file: PinnedFile) -> Path:
        """Return the path of a true copy of the file, after downloading it if there is none."""
        if path := self.on_disk(file):
            return path
        try:
            if self.is_offline:
                raise CorpusUnavailableError("downloads are switched off")
            return self._download(file)
        except CorpusUnavailableError as cause:
            cached = self._cached_copy(file)
            state = "is damaged in the cache" if cached.exists() else "is not on disk"
            raise CorpusUnavailableError(
                f"{file.path} {state}, and {cause}. Get {_page_of(file)} "
                f"and save it as {self._own_copy(file) or cached}"
            ) from None

    def _own_copy(self, file: PinnedFile) -> Path | None:
        folder = self.data_dir or os.environ.get("HUMOURKIT_DATA")
        return Path(folder).expanduser() / file.corpus / file.path if folder else None

    def _cached_copy(self, file: PinnedFile) -> Path:
        return cache_folder() / file.corpus / file.path

    def _download(self, file: PinnedFile) -> Path:
        import pooch

        from humourkit.progress import progress_bar

        host = os.environ.get("HUMOURKIT_MIRROR", _GITHUB).rstrip("/")
        url = f"{host}/{file.source.repository}/{file.source.commit}/{file.path}"
        target = self._cached_copy(file)
        try:
            with (
                whole_file(target) as scratch,
                progress_bar("Downloading", None, "B", shown=self.progress) as bar,
            ):
                pooch.HTTPDownloader(progressbar=bar, timeout=30)(url, str(scratch), None)
                if not _is_pinned(scratch, file):
                    raise CorpusUnavailableError(f"the download from {url} does not match its pinned hash")
        except OSError as error:  # What requests raises is an OSError too.
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"HTTP {status}" if status else error.strerror or type(error).__name__
            raise CorpusUnavailableError(f"the download failed ({cause})") from None
        return target


def _page_of(file: PinnedFile) -> str:
    return f"https://github.com/{file.source.repository}/blob/{file.source.commit}/{file.path}"


def cache_folder() -> Path:
    """Return the folder for what is downloaded or computed, and can be had again."""
    return Path(os.environ.get("HUMOURKIT_CACHE") or platformdirs.user_cache_dir("humourkit")).expanduser()


def content_hash(content: bytes) -> str:
    """Return the `sha256` for a manifest of a file's bytes, whatever its line ends, mark and compression.

    >>> content_hash(b"one\\r\\ntwo\\r\\n") == content_hash(b"one\\ntwo")
    True
    """
    return hashlib.sha256(_plain(content)).hexdigest()


def _plain(content: bytes) -> bytes:
    content = gzip.decompress(content) if content.startswith(b"\x1f\x8b") else content
    return content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n").replace(b"\r", b"\n").rstrip(b"\n")


def _is_pinned(path: Path, file: PinnedFile) -> bool:
    try:
        plain = _plain(content := path.read_bytes())
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False
    if file.sha256:
        return hashlib.sha256(plain).hexdigest() == file.sha256
    # A git blob id covers the original line ends, so try each way that they may have been.
    ways = product((b"", BOM_UTF8), (b"\n", b""), (b"\n", b"\r\n"))
    forms = [content, *(mark + (plain + last).replace(b"\n", end) for mark, last, end in ways)]
    blobs = (hashlib.sha1(b"blob %d\0%b" % (len(form), form), usedforsecurity=False) for form in forms)
    return any(blob.hexdigest() == file.git_blob for blob in blobs)
