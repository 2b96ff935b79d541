import numpy as np
import onnxruntime
import pytest
import torch

from targetscope.lattice.scope import scope_lattice
from targetscope.text.pieces import PieceEncoder
from targetscope.training.encoders import PackedEncoder, PaddedEncoder, load_pretrained
from targetscope.training.export import export_graph
from targetscope.training.losses import LOSSES, Batch, distillation_loss
from targetscope.training.quantize import Int8Linear
from targetscope.training.scorers import TransformerScorer


@pytest.mark.parametrize("model_type", ["bert", "roberta"])
def test_the_packed_encoder_equals_the_librarys(make_encoder, model_type):
    folder = make_encoder(model_type, hidden_size=32, num_hidden_layers=2, num_attention_heads=4)
    encoder = PieceEncoder(load_pretrained(folder)[1])
    rows = [encoder.encode(text.split()) for text in ("the pasta was great but it", "room", "@wine_list was")]
    inputs = {name: torch.from_numpy(array) for name, array in encoder.collate(rows).items()}
    ours, theirs = (
        kind(load_pretrained(folder)[0]).eval()(inputs) for kind in (PackedEncoder, PaddedEncoder)
    )
    torch.testing.assert_close(ours, theirs, atol=1e-4, rtol=1e-4)


def test_the_exported_graph_equals_the_network_on_other_shapes(tiny_encoder, tmp_path):
    model, tokenizer = load_pretrained(tiny_encoder)
    encoder, scorer = PieceEncoder(tokenizer), TransformerScorer(PackedEncoder(model), scope_lattice("ab"))
    torch.nn.init.normal_(scorer.head.weight)
    for layer in scorer.encoder.layers:
        torch.nn.init.normal_(layer.project.weight, std=0.2)
    sample, other = (
        encoder.collate([encoder.encode(text.split()) for text in texts])
        for texts in (["the room"], ["rude", "the wine list was great but", "it was"])
    )
    export_graph(scorer, [sample], tmp_path / "graph.onnx", int8=False)
    (exported,) = onnxruntime.InferenceSession(tmp_path / "graph.onnx").run(None, other)
    direct = scorer.eval()({name: torch.from_numpy(array) for name, array in other.items()})
    np.testing.assert_allclose(exported, direct.detach(), atol=1e-3)


@pytest.mark.parametrize("name", [*LOSSES, "distillation"])
def test_gradients_match_finite_differences(name):
    lattice, random = scope_lattice(["good", "bad"]), np.random.default_rng(0)
    scores, teacher, nudge = random.normal(size=(3, 2, 4, lattice.size))
    steps, step_nudge = random.normal(size=(2, *lattice.allowed.shape))
    mask = np.ones(scores.shape, bool)
    mask[:, 1] = lattice.inside & (lattice.label == 0)

    def loss(amount):
        moved = lattice.transitions(steps + amount * step_nudge * (name in LOSSES))
        batch = Batch(scores + amount * nudge, moved, np.array([4, 3]), mask, name in LOSSES)
        return LOSSES[name](batch) if name in LOSSES else distillation_loss(batch, teacher)

    at_rest = loss(0)
    slope = (at_rest.states * nudge).sum() + (at_rest.transitions * step_nudge).sum()
    assert at_rest.value > 0
    assert (loss(1e-5).value - loss(-1e-5).value) / 2e-5 == pytest.approx(slope, abs=1e-5)


def test_int8_weights_cannot_overflow_a_processor_without_vnni():
    torch.manual_seed(0)
    levels = Int8Linear(torch.nn.Linear(64, 80), torch.randn(50, 64)).levels.int()
    assert 120 * 255 < (levels[0::2] + levels[1::2]).abs().max() * 255 < 2**15
