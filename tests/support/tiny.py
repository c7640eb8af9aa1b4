"""Tiny models with random weights, and the plain way to score with one, which the fast way must equal."""

import importlib
import math
import os

import pytest

from humourkit.models.local.loader import LocalModel
from humourkit.models.local.scorer import LocalScorer

_load = importlib.import_module if os.environ.get("HUMOURKIT_TEST_EVERYTHING") else pytest.importorskip
tokenizers, torch, transformers = map(_load, ("tokenizers", "torch", "transformers"))

SMALL = {
    "hidden_size": 32,
    "intermediate_size": 32,
    "num_hidden_layers": 2,
    "num_attention_heads": 2,
    "num_key_value_heads": 2,
    "head_dim": 16,
    "max_position_embeddings": 400,
    "initializer_range": 0.3,
    "pad_token_id": 0,
    "bos_token_id": 0,
    "eos_token_id": 0,
}


def byte_tokenizer(bos=True, whole=()):
    """A token for each byte, so three for a Chinese character, and one for each string in `whole`."""
    alphabet = ["<s>", *sorted(tokenizers.pre_tokenizers.ByteLevel.alphabet())]
    core = tokenizers.Tokenizer(tokenizers.models.BPE({byte: at for at, byte in enumerate(alphabet)}, []))
    core.pre_tokenizer = tokenizers.pre_tokenizers.ByteLevel(add_prefix_space=False)
    core.decoder = tokenizers.decoders.ByteLevel()
    core.add_tokens(list(whole))
    special = {"bos_token": "<s>"} if bos else {}
    return transformers.PreTrainedTokenizerFast(tokenizer_object=core, pad_token="<s>", **special)


def tiny_scorer(kind="llama", bos=True, whole=(), **config):
    torch.manual_seed(0)
    tokenizer = byte_tokenizer(bos, whole)
    settings = transformers.AutoConfig.for_model(kind, vocab_size=len(tokenizer), **SMALL | config)
    network = transformers.AutoModelForCausalLM.from_config(settings).eval()
    return LocalScorer.of(LocalModel("tiny", network, tokenizer))


def saved(scorer, folder):
    scorer.network.save_pretrained(folder)
    scorer.tokenizer.save_pretrained(folder)
    return folder


def plain_bits(network, ids):
    """One text, every logit, and no sharing."""
    with torch.inference_mode():
        logs = network(torch.tensor([ids]), use_cache=False).logits[0].log_softmax(-1)
    return [-logs[at, token].item() / math.log(2) for at, token in enumerate(ids[1:])]


def loss_in_bits(network, ids, first=1):
    labels = [-100] * first + list(ids[first:])
    with torch.inference_mode():
        return network(torch.tensor([ids]), labels=torch.tensor([labels])).loss.item() / math.log(2)


def tiny_encoder(folder, characters):
    """Save a random two-layer BERT that spells these characters, and return its folder."""
    vocabulary = dict.fromkeys(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *characters])
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 64}
    torch.manual_seed(0)
    transformers.BertForMaskedLM(
        transformers.BertConfig(vocab_size=len(vocabulary), **sizes)
    ).save_pretrained(folder)
    transformers.BertTokenizer({token: at for at, token in enumerate(vocabulary)}).save_pretrained(folder)
    return folder
