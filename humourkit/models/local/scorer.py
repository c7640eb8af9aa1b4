"""Scoring text with a causal model in this process."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from humourkit.errors import InputError, ModelError, is_out_of_memory
from humourkit.models.local.loader import LocalModel, load_model
from humourkit.models.tokens import Bits, Query, Scorer, shared_length

# Attention costs the square of a row's length, and a new row repeats only its shared prefix.
_USUAL_ROW = 256
_DTYPES = ("float32", "bfloat16", "float16")
_WINDOWS = ("sliding_window", "window_size", "attention_chunk_size", "max_position_embeddings")
_WIDEST_TREE = 2048
_BATCH_ON_CPU, _BATCH_ON_GPU = 512, 8192
_LOGITS_AT_A_TIME = 1 << 25


@dataclass
class _Tree:
    """One row of a batch. Each token has its depth as its position, and sees only its ancestors."""

    tokens: list[int] = field(default_factory=list)
    depths: list[int] = field(default_factory=list)
    paths: dict[Query, list[int]] = field(default_factory=dict)
    """Where each query's tokens lie. Its last token predicts nothing, and is left out."""

    def visible(self, width: int) -> NDArray[np.bool_]:
        """Which places each place may attend to. Padding sees itself."""
        seen = np.eye(width, dtype=bool)
        for path in self.paths.values():
            seen[np.ix_(path, path)] = np.tri(len(path), dtype=bool)
        return seen


def trees(queries: Sequence[Query], widest: int) -> Iterator[_Tree]:
    """Sorted queries as trees of shared prefixes, at most `widest` tokens each. A wider query lies alone."""
    tree, path = _Tree(), list[int]()
    for query in queries:
        read = query.ids[:-1]
        shared = shared_length([tree.tokens[place] for place in path], read)
        room = min(widest, max(_USUAL_ROW, 3 * shared))
        if tree.paths and len(tree.tokens) + len(read) - shared > room:
            yield tree
            tree, shared = _Tree(), 0
        path = [*path[:shared], *range(len(tree.tokens), len(tree.tokens) + len(read) - shared)]
        tree.tokens += read[shared:]
        tree.depths += range(shared, len(read))
        tree.paths[query] = path
    if tree.paths:
        yield tree


def _batches(rows: Sequence[_Tree], most_tokens: int) -> Iterator[Sequence[_Tree]]:
    """Rows of like length, the longest first, so that a lack of memory shows at once."""
    rows, start = sorted(rows, key=lambda tree: -len(tree.tokens)), 0
    while start < len(rows):
        count = max(1, most_tokens // len(rows[start].tokens))
        yield rows[start : start + count]
        start += count


def load_scorer(name: str, *, device: str | None = None, dtype: str = "float32") -> "LocalScorer":
    """A scorer for a causal model's Hub name or folder, on `device` or else a GPU if there is one."""
    if dtype not in _DTYPES:
        raise InputError(f"--dtype must be one of {', '.join(_DTYPES)}, not {dtype!r}.")
    return LocalScorer.of(load_model(name, device=device, dtype=dtype))


@dataclass(frozen=True)
class LocalScorer(Scorer):
    """A `Scorer` in this process. Where the model allows, a prefix that queries share is read once."""

    network: Any = field(repr=False)

    @staticmethod
    def of(model: LocalModel) -> "LocalScorer":
        """The scorer of a model that is already loaded."""
        return LocalScorer(model.name, model.engine, model.tokenizer, model.context, model.network)

    def _log_probabilities(self, queries: Sequence[Query]) -> Iterator[tuple[Query, Bits]]:
        import torch

        most = _BATCH_ON_CPU if self.network.device.type == "cpu" else _BATCH_ON_GPU
        try:
            rows = list(trees(queries, self.widest_tree))
            for branching in (True, False):
                alike = [tree for tree in rows if (len(tree.paths) > 1) is branching]
                for batch in _batches(alike, most):
                    yield from self._score(batch).items()
        except torch.OutOfMemoryError:
            raise ModelError(
                f"{self.name} ran out of memory. Try --dtype bfloat16 or --device cpu."
            ) from None

    @cached_property
    def widest_tree(self) -> int:
        """The most tokens in a tree, or 0 for a model that cannot share prefixes."""
        # Our mask would replace an attention window, so a tree must fit in one.
        config = self.network.config.get_text_config()
        windows = [size for name in _WINDOWS if isinstance(size := getattr(config, name, None), int)]
        widest = min(size for size in (_WIDEST_TREE, *windows) if size > 0)
        return widest if self._obeys_trees(min(widest, 24)) else 0

    def _obeys_trees(self, width: int) -> bool:
        """Try one. A recurrent layer ignores the mask, and ALiBi ignores the positions."""
        import torch

        probe = Query((1, 9, 8, 7, 6))
        others = [Query((1, *[token] * max(1, width - 4))) for token in (2, 3)]
        alone = self._score(list(trees([probe], width)))[probe]
        # A model that lets a token see later ones, such as BERT, would be reading the answer.
        longer = [Query((*probe.ids, token, 1)) for token in (2, 3)]
        ahead = [self._score(list(trees([query], width)))[query][: len(alone)] for query in longer]
        slack = max(1e-3, 32 * torch.finfo(self.network.dtype).eps)
        if not np.allclose(ahead[0], ahead[1], rtol=0, atol=slack, equal_nan=True):
            raise ModelError(f"{self.name} is not a causal model: it reads ahead. Choose one such as GPT-2.")
        try:
            beside = [self._score(list(trees([other, probe], width)))[probe] for other in others]
        except (RuntimeError, ValueError, TypeError, IndexError, AssertionError) as error:
            if is_out_of_memory(error):
                raise
            return False
        return np.allclose(beside[0], beside[1], rtol=0, atol=1e-4) and np.allclose(
            beside[0], alone, rtol=0, atol=slack
        )

    def _score(self, batch: Sequence[_Tree]) -> dict[Query, Bits]:
        import torch

        width = max(len(tree.tokens) for tree in batch)
        paths = {
            query: [row * width + place for place in path[query.first - 1 :]]
            for row, tree in enumerate(batch)
            for query, path in tree.paths.items()
        }
        places, place_of = np.unique(np.concatenate(list(paths.values())), return_inverse=True)
        targets = np.concatenate([query.ids[query.first :] for query in paths])
        logs, done = np.empty(len(targets)), 0
        with torch.inference_mode():
            for logits in self._logits(self._inputs(batch, width), places):
                here = (place_of >= done) & (place_of < done + len(logits))
                rows = place_of[here] - done
                logits -= logits.amax(-1, keepdim=True)
                chosen = logits[rows, targets[here]]
                logs[here] = (chosen - logits.exp_().sum(-1).log()[rows]).cpu().numpy()
                done += len(logits)
        ends = np.cumsum([len(path) for path in paths.values()])
        return dict(zip(paths, np.split(logs, ends[:-1]), strict=True))

    def _inputs(self, batch: Sequence[_Tree], width: int) -> dict[str, Any]:
        """Padding is on the right, where no real token sees it, so plain rows need no mask."""
        import torch

        def padded(rows: Iterator[list[int]]) -> Any:
            return torch.tensor([row + [0] * (width - len(row)) for row in rows], device=self.network.device)

        ids = padded(tree.tokens for tree in batch)
        if all(len(tree.paths) == 1 for tree in batch):
            return {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        hidden = torch.tensor(~np.stack([tree.visible(width) for tree in batch]), device=ids.device)
        mask = hidden[:, None].to(self.network.dtype) * torch.finfo(self.network.dtype).min
        return {"input_ids": ids, "attention_mask": mask, "position_ids": padded(t.depths for t in batch)}

    def _logits(self, inputs: dict[str, Any], places: Any) -> Iterator[Any]:
        """Logits at some places of a batch, a block at a time.

        A hook hands the output layer those places alone. The model still makes the call, because many
        scale or cap their logits afterwards. Each later block rides on a pass over a single token.
        """
        head = self.network.get_output_embeddings()
        size = max(1, _LOGITS_AT_A_TIME // self.network.config.get_text_config().vocab_size)
        blocks: list[Any] = []

        def substitute(_: Any, arguments: tuple[Any, ...]) -> tuple[Any]:
            if not blocks:
                blocks.extend(arguments[0].flatten(0, 1)[places].split(size))
            return (blocks[0][None],)

        with head.register_forward_pre_hook(substitute):
            while True:
                logits = self.network(**inputs, use_cache=False).logits.flatten(0, 1).float()
                if not blocks:  # The model used the layer's weights without calling it.
                    yield logits[places]
                    return
                yield logits
                del blocks[0]
                if not blocks:
                    return
                ids = inputs["input_ids"][:1, :1]
                inputs = {"input_ids": ids, "attention_mask": ids.new_ones(1, 1)}
