"""Whether a shorter answer would find puns as well as ours: each form's AUC on people's labels.

Every form follows one reading of the prompt and the joke, and is followed as far as the two puns.
"""

import argparse
import random
from collections.abc import Callable, Sequence

import numpy as np
import torch
from sklearn.metrics import roc_auc_score
from transformers import DynamicCache

from humourkit.corpora import as_selection
from humourkit.models import find_preset
from humourkit.models.local.loader import load_model
from humourkit.prompts import instructions_for, load_taxonomy, messages_for

TAXONOMY = load_taxonomy()
BONUSES = [bonus.id for bonus in TAXONOMY.bonuses]
PUNS = "homophone", "polysemy"
# Where each language's homophones, polysemous puns and other texts are, as a corpus and a label.
SOURCES = {
    "zh": [("ccl2018/type", "1"), ("ccl2018/type", "2"), ("ccl2018/type", "3")],
    "en": [
        ("semeval2017/heterographic", "1"),
        ("semeval2017/homographic", "1"),
        ("semeval2017/homographic", "0"),
    ],
}
# Adds some text to the answer, and gives the probabilities of the values that could come next.
Ask = Callable[[str, Sequence[str]], list[float]]


def flags(first: str, second: str) -> Callable[[Ask], list[float]]:
    def form(ask: Ask) -> list[float]:
        space = "" if first.endswith("[") else " "
        homophone = ask(first, [f"{space}true", f"{space}false"])[0]
        return [homophone, ask(f"{space}{str(homophone > 0.5).lower()}{second}", [" true", " false"])[0]]

    return form


FORMS = {
    "A flag under each id (ours)": flags('{"homophone":', ', "polysemy":'),
    "A flag under three letters": flags('{"hom":', ', "pol":'),
    "A list of flags": flags('{"bonuses": [', ","),
    "A list of the ids present": lambda ask: ask('{"bonuses": ["', [*BONUSES, "none"])[:2],
}


class Reader:
    def __init__(self, language: str) -> None:
        self.model = load_model(find_preset("local-small").model, dtype="auto")
        chat = messages_for(instructions_for(TAXONOMY, language), "\ue000")
        template = self.model.tokenizer.apply_chat_template(chat, tokenize=False, add_generation_prompt=True)
        head, self.tail = template.split("\ue000")
        self.cache = DynamicCache()
        self.read(head)

    def ids(self, text: str) -> list[int]:
        return self.model.tokenizer.encode(text, add_special_tokens=False)

    @torch.inference_mode()
    def read(self, text: str) -> torch.Tensor:
        ids = torch.tensor([self.ids(text)])
        return self.model.network(ids, past_key_values=self.cache, logits_to_keep=1).logits[0, -1]

    def ask(self, text: str, values: Sequence[str]) -> list[float]:
        return self.read(text)[[self.ids(value)[0] for value in values]].double().softmax(0).tolist()

    def forget_after(self, length: int) -> None:
        self.cache.crop(length - self.cache.get_seq_length())

    def scores(self, joke: str) -> list[list[float]]:
        prompt, found = self.cache.get_seq_length(), []
        self.read(joke + self.tail)
        asked = self.cache.get_seq_length()
        for form in FORMS.values():
            found.append(form(self.ask))
            self.forget_after(asked)
        self.forget_after(prompt)
        return found


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--language", choices=SOURCES, default="zh")
    parser.add_argument("--rows", type=int, default=50, help="Of each of the three kinds.")
    options, jokes = parser.parse_args(), []
    for name, label in SOURCES[options.language]:
        (part,) = as_selection(name).parts
        texts = [text for text, own in zip(part.texts, part.labels, strict=True) if own == label]
        jokes += random.Random(0).sample(texts, options.rows)
    reader, kinds = Reader(options.language), np.repeat(range(3), options.rows)
    scores = np.array([reader.scores(joke) for joke in jokes])
    draws = np.random.default_rng(0).integers(len(jokes), size=(500, len(jokes)))

    def aucs(pun: int, rows: np.ndarray) -> list[float]:
        return [roc_auc_score(kinds[rows] == pun, form) for form in scores[rows, :, pun].T]

    for pun, name in enumerate(PUNS):
        resampled = np.array([aucs(pun, rows) for rows in draws])
        lows, highs = np.percentile(resampled - resampled[:, :1], [2.5, 97.5], axis=0)
        for form, auc, low, high in zip(FORMS, aucs(pun, np.arange(len(jokes))), lows, highs, strict=True):
            print(f"{name}, {form}: AUC {auc:.3f}, and {low:+.3f} to {high:+.3f} beside ours")


if __name__ == "__main__":
    main()
