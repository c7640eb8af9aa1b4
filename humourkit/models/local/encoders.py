"""Models that read in both directions, in this process: words as vectors, and the word for a gap."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from humourkit.errors import ModelError, is_out_of_memory
from humourkit.models.local.loader import check_local_extra, load_errors_explained, pretrained

_BATCH, _LONGEST_WORD, _WINDOW = 128, 32, 32


def _load(name: str, auto_class: str) -> tuple[Any, Any]:
    check_local_extra()
    import transformers

    # A checkpoint's other heads go unused, and transformers would print a table of them.
    verbosity = transformers.logging.get_verbosity()
    transformers.logging.set_verbosity_error()
    try:
        with load_errors_explained(name):
            return pretrained("AutoTokenizer", name), pretrained(auto_class, name, dtype="float32").eval()
    finally:
        transformers.logging.set_verbosity(verbosity)


class Embedder:
    """Mean pooling, as the sentence-transformers models were trained with. Each word is embedded once."""

    def __init__(self, name: str) -> None:
        self._tokenizer, self._network = _load(name, "AutoModel")
        if self._tokenizer.pad_token is None or self._network.config.is_encoder_decoder:
            raise ModelError(f"{name} is not a sentence-embedding model.")
        self._known: dict[str, Any] = {}

    def learn(self, words: Iterable[str]) -> None:
        """Embed many words at once, which is much quicker than a few at a time."""
        import torch

        new = sorted(set(words).difference(self._known), key=lambda word: (len(word), word))
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            read = self._tokenizer(
                batch, padding=True, truncation=True, max_length=_LONGEST_WORD, return_tensors="pt"
            )
            with torch.inference_mode():
                summed = (self._network(**read).last_hidden_state * read["attention_mask"][..., None]).sum(1)
            self._known |= zip(batch, torch.nn.functional.normalize(summed).numpy(), strict=True)

    def vectors(self, words: list[str]) -> NDArray[np.float64]:
        """One row of length 1 for each word."""
        self.learn(words)
        return np.array([self._known[word] for word in words], float)


def is_masked(name: str) -> bool:
    check_local_extra()
    try:
        config = pretrained("AutoConfig", name)
    except (OSError, ValueError) as error:
        if is_out_of_memory(error):
            raise
        return False
    return any(kind.endswith("ForMaskedLM") for kind in config.architectures or ())


class GapFiller:
    """A masked model, such as BERT. It reads a window of tokens on each side of the gap."""

    engine = "transformers-float32"

    def __init__(self, name: str) -> None:
        self.name = name
        self._tokenizer, self._network = _load(name, "AutoModelForMaskedLM")

    def log_probabilities(self, before: str, words: Sequence[str], after: str) -> list[float] | None:
        """Each word's, with its tokens filled in from the left. None if the model cannot spell one."""
        import torch

        tokenizer, space = self._tokenizer, " " * before[-1:].isspace()
        left, right, *spelt = tokenizer(
            [before.rstrip(), after, *(space + word for word in words)],
            add_special_tokens=False,
            split_special_tokens=True,
            verbose=False,
        )["input_ids"]
        if any(not 0 < len(ids) <= _LONGEST_WORD or tokenizer.unk_token_id in ids for ids in spelt):
            return None
        left, right = [tokenizer.cls_token_id, *left[-_WINDOW:]], [*right[:_WINDOW], tokenizer.sep_token_id]
        steps = [[(tuple(ids[:at]), len(ids) - at) for at in range(len(ids))] for ids in spelt]
        distinct = list(dict.fromkeys(step for word in steps for step in word))
        rows = [
            torch.tensor([*left, *done, *[tokenizer.mask_token_id] * todo, *right]) for done, todo in distinct
        ]
        ids, mask = (
            torch.nn.utils.rnn.pad_sequence(each, batch_first=True, padding_value=padding)
            for each, padding in ((rows, tokenizer.pad_token_id), (list(map(torch.ones_like, rows)), 0))
        )
        gaps = range(len(rows)), [len(left) + len(done) for done, _ in distinct]
        # The output layer costs as much as the rest of the model, so it sees only the gaps.
        head = self._network.get_output_embeddings()
        with torch.inference_mode(), head.register_forward_pre_hook(lambda _, inputs: (inputs[0][gaps],)):
            logits = self._network(input_ids=ids, attention_mask=mask).logits
        logs = (logits if logits.ndim == 2 else logits[gaps]).log_softmax(-1)
        return [
            sum(float(logs[distinct.index(step), token]) for step, token in zip(word, tokens, strict=True))
            for word, tokens in zip(steps, spelt, strict=True)
        ]
