"""Models that read in both directions, in this process: words as vectors, and the word for a gap."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from humourkit.errors import ModelError, is_out_of_memory
from humourkit.models.local.loader import check_local_extra, load_model, pretrained
from humourkit.models.tokens import PLAIN_TEXT

_BATCH, _LONGEST_WORD, _WINDOW = 128, 32, 32


class Embedder:
    """Texts as vectors of length 1, by mean pooling over at most `longest` tokens. Each is embedded once.

    That is how the sentence-transformers models were trained. Their own library is slow to import.
    """

    def __init__(self, name: str, longest: int = _LONGEST_WORD) -> None:
        model = load_model(name, "AutoModel", device="cpu")
        self._tokenizer, self._network, self._longest = model.tokenizer, model.network, longest
        if self._tokenizer.pad_token is None or self._network.config.is_encoder_decoder:
            raise ModelError(f"{name} is not a sentence-embedding model.")
        self._known: dict[str, Any] = {}
        self._expected: set[str] = set()

    def expect(self, texts: Iterable[str]) -> None:
        """Name texts whose vectors will be wanted. Embedding many at once is much quicker."""
        self._expected.update(texts)

    def vectors(self, texts: Sequence[str]) -> NDArray[np.float64]:
        """One row for each text."""
        self._learn(self._expected)
        self._expected.clear()
        self._learn(set(texts))
        return np.array([self._known[text] for text in texts], float)

    def _learn(self, texts: set[str]) -> None:
        import torch

        new = sorted(texts.difference(self._known), key=lambda text: (len(text), text))
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            read = self._tokenizer(
                batch, padding=True, truncation=True, max_length=self._longest, return_tensors="pt"
            )
            with torch.inference_mode():
                summed = (self._network(**read).last_hidden_state * read["attention_mask"][..., None]).sum(1)
            self._known |= zip(batch, torch.nn.functional.normalize(summed).numpy(), strict=True)


def is_masked(name: str) -> bool:
    """Whether a Hub name or folder holds a masked language model."""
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

    def __init__(self, name: str) -> None:
        model = load_model(name, "AutoModelForMaskedLM", device="cpu")
        self.name, self.engine = name, model.engine
        self._tokenizer, self._network = model.tokenizer, model.network

    def log_probabilities(self, before: str, words: Sequence[str], after: str) -> list[float] | None:
        """Each word's log probability in the gap, filled from the left. None if one cannot be spelt."""
        import torch

        tokenizer, space = self._tokenizer, " " * before[-1:].isspace()
        texts = [before.rstrip(), after, *(space + word for word in words)]
        left, right, *spelt = tokenizer(texts, **PLAIN_TEXT)["input_ids"]
        if any(not 0 < len(ids) <= _LONGEST_WORD or tokenizer.unk_token_id in ids for ids in spelt):
            return None
        left, right = [tokenizer.cls_token_id, *left[-_WINDOW:]], [*right[:_WINDOW], tokenizer.sep_token_id]
        steps = [[(tuple(ids[:at]), len(ids) - at) for at in range(len(ids))] for ids in spelt]
        distinct = list(dict.fromkeys(step for word in steps for step in word))
        rows = [[*left, *done, *[tokenizer.mask_token_id] * todo, *right] for done, todo in distinct]
        inputs = tokenizer.pad({"input_ids": rows}, padding_side="right", return_tensors="pt")
        gaps = range(len(rows)), [len(left) + len(done) for done, _ in distinct]
        # The output layer costs as much as the rest of the model, so it sees only the gaps.
        head = self._network.get_output_embeddings()
        with torch.inference_mode(), head.register_forward_pre_hook(lambda _, inputs: (inputs[0][gaps],)):
            logits = self._network(**inputs).logits
        logs = (logits if logits.ndim == 2 else logits[gaps]).log_softmax(-1)
        return [
            sum(float(logs[distinct.index(step), token]) for step, token in zip(word, tokens, strict=True))
            for word, tokens in zip(steps, spelt, strict=True)
        ]
