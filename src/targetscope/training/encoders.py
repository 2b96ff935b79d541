"""Hugging Face encoders behind one call: pieces laid end to end in, a vector for each word out."""

from pathlib import Path
from typing import Any

import torch
import transformers
from tokenizers import Tokenizer
from torch import Tensor, nn
from torch.nn import functional

from targetscope.errors import TargetscopeError
from targetscope.text.pieces import MAX_WORD_PIECES, SHAPES
from targetscope.text.windows import MAX_WINDOW_WORDS
from targetscope.training.dropout import Dropout

_BERT_FAMILY = ("bert", "roberta", "xlm-roberta", "camembert")
_ROW_MULTIPLE = 32


def load_pretrained(name: str) -> tuple[Any, Tokenizer]:
    """An encoder and its tokenizer, by Hub id or folder. Code that comes with a model is never run."""
    transformers.logging.set_verbosity_error()
    transformers.logging.disable_progress_bar()
    try:
        tokenizer = transformers.AutoTokenizer.from_pretrained(name, trust_remote_code=False)
        model = transformers.AutoModel.from_pretrained(
            name, trust_remote_code=False, attn_implementation="eager", dtype=torch.float32
        )
    except (OSError, ValueError) as error:
        raise TargetscopeError(f"cannot load the encoder {name}: {str(error).splitlines()[0]}") from error
    needed = MAX_WINDOW_WORDS * MAX_WORD_PIECES + 4
    if model.config.is_encoder_decoder or getattr(model.config, "max_position_embeddings", needed) < needed:
        raise TargetscopeError(f"{name} is not a text encoder that reads at least {needed} tokens")
    return model, Tokenizer.from_str(tokenizer.backend_tokenizer.to_str())


def load_untrained(config: Path) -> Any:
    return transformers.AutoModel.from_config(
        transformers.AutoConfig.from_pretrained(config, trust_remote_code=False),
        trust_remote_code=False,
        attn_implementation="eager",
    )


class Encoder(nn.Module):
    """Takes `PieceEncoder.collate`'s inputs. Piece embeddings stay frozen, so unseen words still fit."""

    def __init__(self, model: Any) -> None:
        super().__init__()
        self.config = model.config
        self.pieces = model.get_input_embeddings().requires_grad_(False)
        self.shapes = nn.Embedding.from_pretrained(
            torch.zeros(SHAPES, self.pieces.embedding_dim), freeze=False
        )

    def freeze(self, layers: int) -> None:
        """Leave the lowest layers as they are, which spares them the backward pass."""
        raise TargetscopeError("--freeze needs an encoder of the BERT or RoBERTa family")


def wrap_encoder(model: Any) -> Encoder:
    standard = model.config.model_type in _BERT_FAMILY and model.config.hidden_act == "gelu"
    return PackedEncoder(model) if standard else PaddedEncoder(model)


class PaddedEncoder(Encoder):
    """Any encoder, through its own forward pass."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        model.set_input_embeddings(nn.Embedding(1, self.pieces.embedding_dim).requires_grad_(False))
        self.model = model

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        embedded = (self.pieces(inputs["pieces"]) + self.shapes(inputs["shapes"]))[inputs["slots"]]
        hidden = self.model(inputs_embeds=embedded, attention_mask=inputs["present"]).last_hidden_state
        return hidden.flatten(0, 1)[inputs["places"][inputs["heads"]]]


class PackedEncoder(Encoder):
    """BERT and its copies, computed on the pieces alone: only attention sees any padding."""

    def __init__(self, model: Any) -> None:
        super().__init__(model)
        embeddings = model.embeddings
        first_position = 0 if self.config.model_type == "bert" else self.config.pad_token_id + 1
        positions = embeddings.position_embeddings.weight[first_position:]
        self.positions = nn.Embedding.from_pretrained(
            (positions + embeddings.token_type_embeddings.weight[0]).detach()
        )
        self.norm = embeddings.LayerNorm
        self.dropout = Dropout(self.config.hidden_dropout_prob)
        self.layers = nn.ModuleList(_Layer(layer, self.config) for layer in model.encoder.layer)

    def freeze(self, layers: int) -> None:
        for part in (self.shapes, self.norm, self.layers[:layers]):
            part.requires_grad_(False)

    def forward(self, inputs: dict[str, Tensor]) -> Tensor:
        pieces, shapes, positions, places, heads = (
            _rounded_up(inputs[name]) for name in ("pieces", "shapes", "positions", "places", "heads")
        )
        hidden = self.dropout(
            self.norm(self.pieces(pieces) + self.shapes(shapes) + self.positions(positions))
        )
        bias = (inputs["present"][:, None, None, :].float() - 1) * 1e9
        for layer in self.layers[:-1]:
            hidden = layer(hidden, hidden, inputs["slots"], bias, places)
        # Only each word's first piece is scored, so the last layer finishes no other.
        last = self.layers[-1]
        hidden = last(
            hidden, hidden.index_select(0, heads), inputs["slots"], bias, places.index_select(0, heads)
        )
        return hidden if torch.onnx.is_in_onnx_export() else hidden[: len(inputs["heads"])]


def _rounded_up(indices: Tensor) -> Tensor:
    """PyTorch compiles a bf16 kernel for each matrix shape that it meets, so training keeps to a few."""
    return (
        indices
        if torch.onnx.is_in_onnx_export()
        else functional.pad(indices, (0, -len(indices) % _ROW_MULTIPLE))
    )


class _Layer(nn.Module):
    def __init__(self, layer: Any, config: Any) -> None:
        super().__init__()
        self.heads, self.width = config.num_attention_heads, config.hidden_size
        attention = layer.attention.self
        parts = attention.query, attention.key, attention.value
        self.project = nn.Linear(self.width, 3 * self.width)
        self.project.load_state_dict(
            {n: torch.cat([getattr(p, n) for p in parts]) for n in ("weight", "bias")}
        )
        self.merge, self.merge_norm = layer.attention.output.dense, layer.attention.output.LayerNorm
        self.expand, self.contract = layer.intermediate.dense, layer.output.dense
        self.norm = layer.output.LayerNorm
        self.dropout = Dropout(config.hidden_dropout_prob)

    def forward(
        self, hidden: Tensor, residual: Tensor, slots: Tensor, bias: Tensor, places: Tensor
    ) -> Tensor:
        """Returns the rows at `places`, whose inputs are `residual`."""
        attend = self._attend_by_gathering if torch.onnx.is_in_onnx_export() else self._attend
        attended = attend(self.project(hidden), slots, bias, places)
        hidden = self.merge_norm(residual + self.dropout(self.merge(attended)))
        return self.norm(hidden + self.dropout(self.contract(functional.gelu(self.expand(hidden)))))

    def _attend(self, projected: Tensor, slots: Tensor, bias: Tensor, places: Tensor) -> Tensor:
        size = self.width // self.heads
        padded = projected.index_select(0, slots.flatten()).view(*slots.shape, 3, self.heads, size)
        with torch.autocast("cpu", enabled=False):  # Small bf16 products are slower than fp32 ones.
            query, key, value = padded.float().permute(2, 0, 3, 1, 4).unbind(0)
            attended = functional.scaled_dot_product_attention(query, key, value, bias)
        return attended.transpose(1, 2).reshape(-1, self.width).index_select(0, places)

    def _attend_by_gathering(self, projected: Tensor, slots: Tensor, bias: Tensor, places: Tensor) -> Tensor:
        """The same, with each head gathered into place: ONNX Runtime is slow to split and transpose."""
        size, heads, length = self.width // self.heads, torch.arange(self.heads), slots.shape[1]
        first = slots[:, None, :] * (3 * self.heads) + heads[:, None]
        parts = projected.reshape(-1, size)
        query, key, value = (parts[first + part * self.heads] for part in range(3))
        weights = (query @ key.transpose(2, 3) * size**-0.5 + bias).softmax(-1)
        start = places + (places - places % length) * (self.heads - 1)
        return (weights @ value).reshape(-1, size)[start[:, None] + heads * length].reshape(-1, self.width)
