"""Words as vectors, from a sentence-embedding model in this process."""

import sys
from collections.abc import Iterable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from humourkit.errors import ModelError
from humourkit.models.causal import check_local_extra

_BATCH = 128


class Embedder:
    """Mean pooling, as the sentence-transformers models were trained with. Each word is embedded once."""

    def __init__(self, name: str) -> None:
        check_local_extra()
        import transformers

        if not sys.stderr.isatty():
            transformers.logging.disable_progress_bar()
        try:
            self._tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
            self._network = transformers.AutoModel.from_pretrained(
                name, dtype="float32", trust_remote_code=False
            ).eval()
        except (OSError, ValueError, RuntimeError) as error:
            raise ModelError(
                f"Cannot load the embedder {name}: {str(error).strip().splitlines()[0]}"
            ) from None
        if self._tokenizer.pad_token is None or self._network.config.is_encoder_decoder:
            raise ModelError(f"{name} is not a sentence-embedding model.")
        self._known: dict[str, Any] = {}

    def learn(self, words: Iterable[str]) -> None:
        """Embed many words at once, which is much quicker than a few at a time."""
        import torch

        new = sorted(set(words).difference(self._known), key=lambda word: (len(word), word))
        for start in range(0, len(new), _BATCH):
            batch = new[start : start + _BATCH]
            read = self._tokenizer(batch, padding=True, truncation=True, max_length=64, return_tensors="pt")
            with torch.inference_mode():
                summed = (self._network(**read).last_hidden_state * read["attention_mask"][..., None]).sum(1)
            self._known |= zip(batch, torch.nn.functional.normalize(summed).numpy(), strict=True)

    def vectors(self, words: list[str]) -> NDArray[np.float64]:
        """One row of length 1 for each word."""
        self.learn(words)
        return np.array([self._known[word] for word in words], float)
