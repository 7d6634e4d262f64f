"""Turns a Flan-T5 checkpoint into an int8 CTranslate2 model. CTranslate2's own converter would need PyTorch."""

import shutil
from pathlib import Path
from typing import Any, Literal

import numpy as np
from ctranslate2.specs import Activation, TransformerSpec
from numpy.typing import NDArray
from pydantic import BaseModel
from safetensors import SafetensorError, safe_open
from tokenizers import Tokenizer

from factloom.errors import Error


class _Config(BaseModel):
    model_type: Literal["t5"]
    feed_forward_proj: Literal["gated-gelu"]
    num_layers: int
    num_decoder_layers: int
    num_heads: int
    vocab_size: int
    relative_attention_max_distance: int = 128


def convert(source: Path, target: Path) -> None:
    try:
        config = _Config.model_validate_json((source / "config.json").read_bytes())
        spec = _filled_spec(config, source)
    except (ValueError, SafetensorError) as error:
        raise Error(f"{source} does not hold a whole Flan-T5 model. Set reader_model to one, or unset it.") from error
    spec.save(str(target))
    shutil.copyfile(source / "tokenizer.json", target / "tokenizer.json")


def _filled_spec(config: _Config, source: Path) -> Any:
    spec = TransformerSpec.from_config(
        (config.num_layers, config.num_decoder_layers),
        config.num_heads,
        pre_norm=True,
        activation=Activation.GELUTanh,
        ffn_glu=True,
        relative_attention_bias=True,
        rms_norm=True,
    )
    checkpoint = _Checkpoint(source / "model.safetensors", config.relative_attention_max_distance)
    checkpoint.fill_stack(spec.encoder, "encoder")
    checkpoint.fill_stack(spec.decoder, "decoder")
    checkpoint.fill(spec.encoder.embeddings[0], "shared")
    checkpoint.fill(spec.decoder.embeddings, "shared")
    checkpoint.fill(spec.decoder.projection, "lm_head")

    vocabulary = Tokenizer.from_file(source / "tokenizer.json").compile().get_vocab()
    tokens = sorted(vocabulary, key=vocabulary.__getitem__)
    tokens += [f"<unused_{number}>" for number in range(len(tokens), config.vocab_size)]
    spec.register_source_vocabulary(tokens)
    spec.register_target_vocabulary(tokens)
    spec.config.bos_token = spec.config.decoder_start_token = "<pad>"
    spec.validate()
    spec.optimize()
    return spec


class _Checkpoint:
    """Reads and quantises one tensor at a time, so that the float32 model is never in memory as a whole."""

    def __init__(self, path: Path, max_distance: int) -> None:
        self._path = path
        self._max_distance = np.int32(max_distance)

    def fill(self, layer: Any, *names: str) -> None:
        weight = np.concatenate([self._tensor(name) for name in names])
        largest = np.abs(weight).max(axis=1)
        layer.weight_scale = 127 / np.where(largest > 0, largest, np.float32(127))
        weight *= layer.weight_scale[:, None]
        layer.weight = np.rint(weight, out=weight).astype(np.int8)

    def fill_stack(self, stack: Any, name: str) -> None:
        stack.scale_embeddings = False
        stack.layer_norm.gamma = self._tensor(f"{name}.final_layer_norm")
        shared_bias = self._tensor(f"{name}.block.0.layer.0.SelfAttention.relative_attention_bias")
        for number, layer in enumerate(stack.layer):
            block = f"{name}.block.{number}.layer"
            self._fill_attention(layer.self_attention, f"{block}.0", "SelfAttention", ("qkv", "o"))
            layer.self_attention.relative_attention_bias = shared_bias
            layer.self_attention.relative_attention_max_distance = self._max_distance
            if name == "decoder":
                self._fill_attention(layer.attention, f"{block}.1", "EncDecAttention", ("q", "kv", "o"))
            self._fill_feed_forward(layer.ffn, f"{block}.{2 if name == 'decoder' else 1}")

    def _fill_attention(self, attention: Any, name: str, kind: str, fused: tuple[str, ...]) -> None:
        attention.queries_scale = 1.0
        attention.layer_norm.gamma = self._tensor(f"{name}.layer_norm")
        for linear, parts in zip(attention.linear, fused, strict=True):
            self.fill(linear, *(f"{name}.{kind}.{part}" for part in parts))

    def _fill_feed_forward(self, network: Any, name: str) -> None:
        network.layer_norm.gamma = self._tensor(f"{name}.layer_norm")
        self.fill(network.linear_0, f"{name}.DenseReluDense.wi_0")
        self.fill(network.linear_0_noact, f"{name}.DenseReluDense.wi_1")
        self.fill(network.linear_1, f"{name}.DenseReluDense.wo")

    def _tensor(self, name: str) -> NDArray[np.float32]:
        with safe_open(self._path, framework="numpy") as tensors:
            return np.asarray(tensors.get_tensor(f"{name}.weight"), dtype=np.float32)
