"""Finding a public corpus's files: in the user's folder, in the cache, or at their pinned commit."""

import gzip
import hashlib
import os
import zlib
from dataclasses import dataclass
from pathlib import Path

import platformdirs

from humourkit.corpora.public.manifest import DATA, PinnedFile
from humourkit.errors import CorpusUnavailableError, InputError
from humourkit.outputs import whole_file

_GITHUB = "https://raw.githubusercontent.com"


@dataclass(frozen=True)
class Storage:
    """Where corpora are kept. Whatever is left unset comes from the HUMOURKIT_ variables."""

    data_dir: Path | str | None = None
    offline: bool = False
    progress: bool = False

    @property
    def is_offline(self) -> bool:
        return self.offline or os.environ.get("HUMOURKIT_OFFLINE", "").lower() not in ("", "0", "false", "no")

    def own_copy(self, file: PinnedFile) -> Path | None:
        folder = self.data_dir or os.environ.get("HUMOURKIT_DATA")
        return Path(folder).expanduser() / file.corpus / file.path if folder else None

    def cached_copy(self, file: PinnedFile) -> Path:
        folder = os.environ.get("HUMOURKIT_CACHE") or platformdirs.user_cache_dir("humourkit")
        return Path(folder).expanduser() / file.corpus / file.path

    def on_disk(self, file: PinnedFile) -> Path | None:
        """The file's path, if it is here and is the pinned file. Its hash is checked every time."""
        if file.source.repository is None:
            return DATA / file.path
        if (own := self.own_copy(file)) and own.is_file():
            if not is_pinned(own, file):
                raise InputError(
                    f"{own} is not the file at {page_of(file)}: it differs by more than its line ends. "
                    "Restore it, or name it by its path to read it as a corpus of your own."
                )
            return own
        cached = self.cached_copy(file)
        return cached if cached.is_file() and is_pinned(cached, file) else None

    def fetch(self, file: PinnedFile) -> Path:
        if path := self.on_disk(file):
            return path
        try:
            if self.is_offline:
                raise CorpusUnavailableError("downloads are switched off")
            return self._download(file)
        except CorpusUnavailableError as cause:
            cached = self.cached_copy(file)
            state = "is damaged in the cache" if cached.exists() else "is not on disk"
            raise CorpusUnavailableError(
                f"{file.path} {state}, and {cause}. Get {page_of(file)} "
                f"and save it as {self.own_copy(file) or cached}"
            ) from None

    def _download(self, file: PinnedFile) -> Path:
        import pooch

        from humourkit.progress import progress_bar

        host = os.environ.get("HUMOURKIT_MIRROR", _GITHUB).rstrip("/")
        url = f"{host}/{file.source.repository}/{file.source.commit}/{file.path}"
        target = self.cached_copy(file)
        try:
            with (
                whole_file(target) as scratch,
                progress_bar("Downloading", None, "B", shown=self.progress) as bar,
            ):
                pooch.HTTPDownloader(progressbar=bar, timeout=30)(url, str(scratch), None)
                if not is_pinned(scratch, file):
                    raise CorpusUnavailableError(f"the download from {url} does not match its pinned hash")
        except OSError as error:  # What requests raises is an OSError too.
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"HTTP {status}" if status else error.strerror or type(error).__name__
            raise CorpusUnavailableError(f"the download failed ({cause})") from None
        return target


def page_of(file: PinnedFile) -> str:
    return f"https://github.com/{file.source.repository}/blob/{file.source.commit}/{file.path}"


def plain_content(content: bytes) -> bytes:
    """Content as it is whichever system checked it out or saved it again."""
    if content.startswith(b"\x1f\x8b"):
        content = gzip.decompress(content)
    return content.removeprefix(b"\xef\xbb\xbf").replace(b"\r\n", b"\n").replace(b"\r", b"\n").rstrip(b"\n")


def content_hash(content: bytes) -> str:
    return hashlib.sha256(plain_content(content)).hexdigest()


def is_pinned(path: Path, file: PinnedFile) -> bool:
    try:
        content = path.read_bytes()
        if file.sha256:
            return content_hash(content) == file.sha256
    except (gzip.BadGzipFile, EOFError, zlib.error):
        return False
    # A git blob id covers the original line ends, so try each way that they may have been.
    plain = plain_content(content)
    forms = (
        mark + (plain + last).replace(b"\n", end)
        for mark in (b"", b"\xef\xbb\xbf")
        for end in (b"\n", b"\r\n")
        for last in (b"\n", b"")
    )
    return any(_git_blob(form) == file.git_blob for form in (content, *forms))


def _git_blob(content: bytes) -> str:
    return hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
