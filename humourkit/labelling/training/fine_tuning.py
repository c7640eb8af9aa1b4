"""Fine-tuning an encoder on the examples, after which the model's layers are fitted on top of it as usual."""

import random
from pathlib import Path

import numpy as np
import torch

from humourkit.arrays import Mask
from humourkit.labelling.training.examples import Examples
from humourkit.models.local.encoders import is_masked
from humourkit.models.local.loader import load_model
from humourkit.models.local.states import batches_by_length, tokenised
from humourkit.progress import progress_bar

_TOKENS_A_STEP, _RATE, _HEAD_RATE, _WARM_UP = 1024, 4e-5, 2e-3, 0.1


def fine_tune(name: str, examples: Examples, rows: Mask, epochs: int, seed: int, out: Path) -> None:
    """Train the encoder `name` on every label of `rows`, on a GPU if there is one, and save it in `out`.

    Its word embeddings stay as they are: they are most of its weights, and few rows could improve them.
    """
    model = load_model(name, "AutoModelForMaskedLM" if is_masked(name) else "AutoModel")
    network, passages = model.network.base_model.train(), examples.units.passages()
    texts = [passages[at].text for at in np.flatnonzero(rows)]
    truth = torch.tensor(np.column_stack(list(examples.truth.values()))[rows], dtype=torch.float32)
    torch.manual_seed(seed)
    head = torch.nn.Linear(network.config.hidden_size, truth.shape[1]).to(network.device)
    head.bias.data = truth.nanmean(0).nan_to_num(0.5).logit(0.01).to(network.device)
    network.get_input_embeddings().requires_grad_(False)
    groups = [{"params": network.parameters(), "lr": _RATE}, {"params": head.parameters(), "lr": _HEAD_RATE}]
    batches, draw = batches_by_length(texts, model.tokenizer, _TOKENS_A_STEP), random.Random(seed)
    optimiser, steps = torch.optim.AdamW(groups), epochs * len(batches)
    schedule = torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda n: min((n + 1) / (_WARM_UP * steps), 1 - n / steps)
    )
    model.tokenizer.truncation_side = "left"
    with progress_bar("Fine-tuning", steps, "step") as bar:
        for batch in (each for _ in range(epochs) for each in draw.sample(batches, len(batches))):
            inputs = tokenised([texts[at] for at in batch], model.tokenizer).to(network.device)
            del inputs["offset_mapping"]
            present, wanted = inputs["attention_mask"][..., None], truth[batch].to(network.device)
            logits = head((network(**inputs).last_hidden_state * present).sum(1) / present.sum(1))
            known = ~wanted.isnan()
            torch.nn.functional.binary_cross_entropy_with_logits(logits[known], wanted[known]).backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1)
            optimiser.step()
            schedule.step()
            optimiser.zero_grad()
            bar.update()
    model.network.save_pretrained(out)
    model.tokenizer.save_pretrained(out)
