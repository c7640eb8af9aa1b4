"""What the shell offers on Tab."""

import glob
from pathlib import Path


def corpus_names(incomplete: str) -> list[str]:
    """Public corpora and their parts. A shell offers no files of its own beside these, so those come too."""
    from humourkit.corpora.manifest import public_names

    public = [name for name in public_names() if name.startswith(incomplete)]
    return public and public + sorted(map(str, Path().glob(glob.escape(incomplete) + "*")))
