"""What the shell offers on Tab."""

import glob
from pathlib import Path


def corpus_names(incomplete: str) -> list[str]:
    """Public corpora and their parts. A shell offers no files of its own beside these, so those come too."""
    from humourkit.corpora.manifest import part_specs

    names = {name for part in part_specs() for name in (part.task.partition("/")[0], part.task, part.name)}
    public = sorted(name for name in names if name.startswith(incomplete))
    return public and public + sorted(map(str, Path().glob(glob.escape(incomplete) + "*")))
