"""What an encoder such as BERT computes for a text, and a cache on disk that keeps it for training."""

import io
import sqlite3
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from functools import cache, cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from humourkit.arrays import Ints
from humourkit.errors import ModelError
from humourkit.models.local.encoders import is_masked
from humourkit.models.local.loader import LocalModel, load_model
from humourkit.progress import progress_bar
from humourkit.signature import digest

# Raise this with any change to what is computed, so that the cache is not believed.
_VERSION = 1
STATE_SCALE = 25
RIVALS = 40
LONGEST = 256
_TOKENS_A_BATCH, _TEXTS_A_COMMIT, _TOP_LAYERS = 512, 128, 4


class CutText(NamedTuple):
    """A text, with where each of its units, which are words or characters, starts and ends."""

    text: str
    spans: Ints


class States(NamedTuple):
    """An encoder's view of one passage."""

    summary: NDArray[np.float16]
    """The mean over the text of the middle layer, and then of the last."""
    units: NDArray[np.int8]
    """For each unit, the mean of the top layers, as signed square roots times `STATE_SCALE`."""
    logits: NDArray[np.float16]
    """For each unit, a masked model's logit for what is written, and then for each of its rivals, or NaN."""


class Encoder:
    """An encoder by its Hub name or folder. It is loaded only when a text is not in the cache.

    `rivals` gives the words that might stand in place of a unit, which a masked model is asked to weigh.
    """

    def __init__(self, name: str, rivals: Callable[[str], Sequence[str]]) -> None:
        self.name, self._rivals = name, rivals
        self._rival_ids = cache(self._ids_of_rivals)

    @cached_property
    def model(self) -> LocalModel:
        """The network and its tokenizer, in the fastest precision for this machine."""
        kind = "AutoModelForMaskedLM" if is_masked(self.name) else "AutoModel"
        model = load_model(self.name, kind, dtype="auto")
        if model.tokenizer.pad_token is None or model.network.config.is_encoder_decoder:
            raise ModelError(f"{self.name} is not an encoder such as BERT.")
        model.tokenizer.truncation_side, model.tokenizer.padding_side = "left", "right"
        return model

    def read(self, passages: Sequence[CutText]) -> list[States]:
        """Return the states of each passage. Texts of like length share a pass, which changes no result."""
        found: dict[int, States] = {}
        for batch in batches_by_length([passage.text for passage in passages], self.model.tokenizer):
            found |= zip(batch, self._pass([passages[at] for at in batch]), strict=True)
        return [found[at] for at in range(len(passages))]

    def read_cached(self, passages: Sequence[CutText], file: Path) -> list[States]:
        """Return the same as `read`, computing only what the SQLite `file` lacks, and adding that to it."""
        weights = sorted(Path(self.name).glob("*.safetensors"))  # A folder's weights may be replaced.
        source = f"{_VERSION} {self.name} {[(w.resolve(), w.stat().st_mtime_ns) for w in weights]}"
        keys = [digest(f"{source} {len(passage.spans)} {passage.text}") for passage in passages]
        file.parent.mkdir(parents=True, exist_ok=True)
        with closing(sqlite3.connect(file, timeout=600)) as database:
            database.execute("CREATE TABLE IF NOT EXISTS states (key TEXT PRIMARY KEY, arrays BLOB NOT NULL)")
            held = {key for (key,) in database.execute("SELECT key FROM states")}
            lacking = {key: passage for key, passage in zip(keys, passages, strict=True) if key not in held}
            order = sorted(lacking, key=lambda key: len(lacking[key].text))
            with progress_bar("Encoding", len(order), "text", shown=bool(order)) as bar:
                for start in range(0, len(order), _TEXTS_A_COMMIT):
                    some = order[start : start + _TEXTS_A_COMMIT]
                    packed = list(map(_packed, self.read([lacking[key] for key in some])))
                    with database:
                        database.executemany(
                            "REPLACE INTO states VALUES (?, ?)", zip(some, packed, strict=True)
                        )
                    bar.update(len(some))
            query = "SELECT arrays FROM states WHERE key = ?"
            return [_unpacked(database.execute(query, [key]).fetchone()[0]) for key in keys]

    def _pass(self, passages: Sequence[CutText]) -> Iterator[States]:
        import torch

        network = self.model.network
        inputs = tokenised([passage.text for passage in passages], self.model.tokenizer)
        offsets, head, before_head = inputs.pop("offset_mapping").numpy(), network.get_output_embeddings(), []

        def spare_the_head(_: Any, given: tuple[Any]) -> tuple[Any]:
            """Only a few logits are wanted, and all of them would cost a fifth of the pass."""
            before_head.append(given[0])
            return (given[0][:, :0],)

        with torch.inference_mode(), (head or torch.nn.Identity()).register_forward_pre_hook(spare_the_head):
            layers = network(**inputs.to(network.device), output_hidden_states=True).hidden_states
            top = torch.stack(layers[-_TOP_LAYERS:]).float().mean(0).cpu()
            whole = torch.cat([layers[len(layers) // 2], layers[-1]], -1).float().cpu().numpy()
            for at, (text, spans) in enumerate(passages):
                inside = (offsets[at, :, 0] < spans[:, 1:]) & (offsets[at, :, 1] > spans[:, :1])
                shares = torch.from_numpy(inside / np.maximum(inside.sum(1, keepdims=True), 1)).float()
                units = (shares @ top[at]).numpy()  # numpy's own threads would fight torch's for the cores.
                logits = np.full((len(spans), 1 + RIVALS), np.nan, np.float16)
                if head is not None and len(spans):
                    first = inside.argmax(1)
                    rivals = [self._rival_ids(text[start:end]) for start, end in spans.tolist()]
                    ids = np.column_stack([inputs["input_ids"][at].cpu().numpy()[first], rivals])
                    asked = (ids >= 0) & inside.any(1, keepdims=True)
                    distinct, places = np.unique(ids[asked], return_inverse=True)
                    weighed = before_head[0][at, first] @ head.weight[distinct].T + head.bias[distinct]
                    logits[asked] = weighed.float().cpu().numpy()[asked.nonzero()[0], places]
                rounded = (np.sign(units) * np.sqrt(np.abs(units)) * STATE_SCALE).round().clip(-127, 127)
                summary = whole[at, : int(inputs["attention_mask"][at].sum())].mean(0)
                yield States(summary.astype(np.float16), rounded.astype(np.int8), logits)

    def _ids_of_rivals(self, unit: str) -> NDArray[np.int64]:
        """-1 stands for no rival, or for one that is not a single token."""
        ids, tokenizer = np.full(RIVALS, -1), self.model.tokenizer
        if rivals := [f" {rival}" for rival in self._rivals(unit)[:RIVALS]]:
            spelt = tokenizer(rivals, add_special_tokens=False)["input_ids"]
            ids[: len(spelt)] = [
                w[0] if len(w) == 1 and w[0] != tokenizer.unk_token_id else -1 for w in spelt
            ]
        return ids


def tokenised(texts: Sequence[str], tokenizer: Any) -> Any:
    """Return texts as one padded batch, with offsets. A long text keeps its end, where the punchline is."""
    options = {"truncation": True, "max_length": LONGEST, "split_special_tokens": True}
    return tokenizer(list(texts), padding=True, return_offsets_mapping=True, return_tensors="pt", **options)


def batches_by_length(texts: Sequence[str], tokenizer: Any, tokens: int = _TOKENS_A_BATCH) -> list[list[int]]:
    """Return the places of texts in batches of like length, each of about that many tokens."""
    spelt = tokenizer(list(texts), verbose=False)["input_ids"] if texts else []
    lengths, batches = [min(len(ids), LONGEST) for ids in spelt], list[list[int]]()
    for at in sorted(range(len(texts)), key=lengths.__getitem__):
        if not batches or (len(batches[-1]) + 1) * lengths[at] > tokens:
            batches.append([])
        batches[-1].append(at)
    return batches


def _packed(states: States) -> bytes:
    buffer = io.BytesIO()
    for array in states:
        np.save(buffer, array)
    return buffer.getvalue()


def _unpacked(blob: bytes) -> States:
    buffer = io.BytesIO(blob)
    return States(*(np.load(buffer) for _ in States._fields))
