"""Real llama.cpp and Ollama servers on loopback, with a tiny model that is converted to their format."""

import json
import os
import subprocess
from contextlib import contextmanager
from pathlib import Path

from humourkit.models.server.client import served_models
from tests.support.processes import free_port, wait_until

TINY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def write_gguf(file):
    import gguf
    from transformers import AutoModelForCausalLM, AutoTokenizer

    network, tokenizer = (kind.from_pretrained(TINY) for kind in (AutoModelForCausalLM, AutoTokenizer))
    sizes, writer = network.config, gguf.GGUFWriter(file, "llama")
    writer.add_context_length(sizes.max_position_embeddings)
    writer.add_embedding_length(sizes.hidden_size)
    writer.add_feed_forward_length(sizes.intermediate_size)
    writer.add_block_count(sizes.num_hidden_layers)
    writer.add_head_count(sizes.num_attention_heads)
    writer.add_head_count_kv(sizes.num_key_value_heads)
    writer.add_layer_norm_rms_eps(sizes.rms_norm_eps)
    writer.add_rope_freq_base(sizes.rope_parameters["rope_theta"])
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokenizer.convert_ids_to_tokens(range(len(tokenizer))))
    writer.add_token_types([3 if at in tokenizer.added_tokens_decoder else 1 for at in range(len(tokenizer))])
    merges = json.loads(tokenizer.backend_tokenizer.to_str())["model"]["merges"]
    writer.add_token_merges([" ".join(pair) for pair in merges])
    writer.add_eos_token_id(tokenizer.eos_token_id)
    writer.add_add_bos_token(False)
    writer.add_chat_template(tokenizer.chat_template)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, sizes.num_hidden_layers)
    for name, tensor in network.named_parameters():
        values = tensor.detach().float().numpy()
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # Rotated in pairs there, and in halves here.
            halves = values.reshape(-1, 2, sizes.head_dim // 2, sizes.hidden_size)
            values = halves.swapaxes(1, 2).reshape(values.shape)
        writer.add_tensor(names.get_name(name, [".weight"]), values.astype("f2" if values.ndim > 1 else "f4"))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()
    return file


@contextmanager
def _serving(command, port, folder, environment=None):
    url = f"http://127.0.0.1:{port}/v1"
    with (
        (folder / "server.log").open("w") as log,
        subprocess.Popen(command, env=environment, stdout=log, stderr=log) as process,
    ):
        try:
            wait_until(lambda: served_models(url) is not None)
            yield url
        finally:
            process.terminate()


@contextmanager
def llama_cpp(programs, model, folder, *options):
    port = free_port()
    command = [Path(programs, "llama-server"), "--model", model, "--alias", "tiny", "--offline", "--no-ui"]
    with _serving([*command, "--host", "127.0.0.1", "--port", str(port), *options], port, folder) as url:
        wait_until(lambda: served_models(url))
        yield url


@contextmanager
def ollama(programs, folder):
    """Yields the address, and a function that makes a model from its name and Modelfile."""
    port, program = free_port(), Path(programs, "ollama")
    # Without OLLAMA_NO_CLOUD, it asks its makers for lists of models.
    private = {"OLLAMA_HOST": f"127.0.0.1:{port}", "OLLAMA_NO_CLOUD": "1", "HOME": str(folder)}
    environment = {**os.environ, **private, "OLLAMA_MODELS": str(folder / "models")}

    def create(name, modelfile):
        (folder / "Modelfile").write_text(modelfile)
        command = [program, "create", name, "--file", folder / "Modelfile"]
        subprocess.run(command, env=environment, check=True, capture_output=True)

    with _serving([program, "serve"], port, folder, environment) as url:
        yield url, create
