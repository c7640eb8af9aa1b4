"""Loading `hf:NAME`, `hf:NAME:SPLIT` or `hf:NAME:CONFIG:SPLIT` through the datasets library."""

from dataclasses import replace

from humourkit.corpora.corpus import Corpus
from humourkit.corpora.files import FileOptions
from humourkit.corpora.kinds import LabelKind
from humourkit.corpora.own import parts_of_table, split_in
from humourkit.corpora.storage import Storage
from humourkit.corpora.table import table_of_frame
from humourkit.errors import CorpusUnavailableError, InputError


def load_from_hub(name: str, options: FileOptions, storage: Storage) -> list[Corpus[LabelKind]]:
    import datasets

    _, path, *rest = name.split(":")
    if not path or len(rest) > 2:
        raise InputError(f"Cannot read {name!r}. Write hf:NAME, hf:NAME:SPLIT or hf:NAME:CONFIG:SPLIT.")
    config, wanted = ["", "", *rest][-2:]
    before = datasets.config.HF_HUB_OFFLINE, datasets.config.HF_UPDATE_DOWNLOAD_COUNTS
    datasets.config.HF_HUB_OFFLINE = before[0] or storage.is_offline
    datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = False
    try:
        splits = datasets.load_dataset(path, config or None)
    except Exception as error:  # The library raises many unrelated types for a bad name or no network.
        raise CorpusUnavailableError(f"Cannot load {name}: {error.__cause__ or error}") from None
    finally:
        datasets.config.HF_HUB_OFFLINE, datasets.config.HF_UPDATE_DOWNLOAD_COUNTS = before
    if wanted and wanted not in splits:
        raise InputError(f"{name}: there is no split {wanted!r}. The splits are {', '.join(splits)}.")
    task = ":".join(filter(None, ["hf", path, config]))
    return [
        replace(part, task=task, split=part.split or split_in(split)[0] or split)
        for split in ([wanted] if wanted else map(str, splits))
        for part in parts_of_table(table_of_frame(splits[split]), f"{task}:{split}", options)
    ]
