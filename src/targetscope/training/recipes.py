"""Recipes: each names a scorer, a lattice and a loss, with settings that work untuned."""

from dataclasses import dataclass, replace
from typing import Any, Literal

from targetscope.errors import TargetscopeError
from targetscope.runtime.folder import Decoding, LatticeName
from targetscope.training.losses import WRONG_WORD_COST
from targetscope.types import Task

DEFAULT_ENCODER = "intfloat/e5-small-v2"


@dataclass(frozen=True, kw_only=True)
class Design:
    """A scorer without a transformer; the defaults are EI's. `width` counts both directions.

    head: `edges` is the paper's section 2.2; `factored` adds a boundary's score to a polarity's; `pipeline`
    does so from two networks; `collapsed` scores each state alone; `sides` scores polarity by side;
    `emissions` is a hidden Markov model, which is counted and not trained.
    pooling: how the words' states become a whole text's.
    """

    words: bool = True
    characters: bool = True
    sparse: bool = False
    reach: int = 3
    feature_dropout: float = 0.0
    dropout: float = 0.5
    context: Literal["lstm", "gru", "window", "convolution"] | None = "lstm"
    layers: int = 2
    width: int = 500
    implicit: Literal["attention", "mlp", "identity"] | None = "attention"
    head: Literal["edges", "factored", "pipeline", "collapsed", "sides", "emissions"] = "edges"
    pooling: Literal["sum", "mean", "max", "attention"] | None = None
    subtags: bool = True


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """Without a `design`, the scorer is a pretrained encoder. The learning rate rises and then decays.

    An `epochs` or `learning_rate` of 0 is chosen from the size of the data or of the encoder.
    """

    lattice: LatticeName
    design: Design | None = None
    loss: str = "log"
    hinge_cost: float = WRONG_WORD_COST
    decoding: Decoding = "posterior"
    epochs: int = 0
    learning_rate: float = 0.0
    batch_words: int = 320
    optimizer: Literal["adamw", "adam", "adagrad"] = "adamw"
    l2: float = 0.01
    max_gradient_norm: float = 10.0


_EI = Recipe(
    lattice="paper-scope",
    design=Design(),
    decoding="viterbi",
    learning_rate=3e-3,
    batch_words=160,
    optimizer="adam",
    l2=0.0,
    max_gradient_norm=0.0,
)
_CHAIN = replace(_EI, lattice="chain")
_ZHANG = replace(_CHAIN, loss="hinge", optimizer="adagrad", learning_rate=0.03, l2=1e-8)
_SS = replace(_EI, optimizer="adagrad", learning_rate=0.04, l2=5e-4, epochs=6)
_WINDOW = Design(characters=False, sparse=True, context="window", implicit=None)
_GRU = Design(context="gru", implicit=None, head="factored")
_SPARSE = Design(
    characters=False, sparse=True, feature_dropout=0.3, context=None, implicit=None, head="sides"
)


def _recipe(base: Recipe, design: Design = Design(), **changes: Any) -> Recipe:
    return replace(base, design=replace(design, **changes))


RECIPES = {
    "default": Recipe(lattice="scope"),
    "bio": Recipe(lattice="chain", decoding="viterbi"),
    "ei": _EI,
    "e-i": _recipe(_EI, subtags=False),
    "ei-": _recipe(_EI, implicit=None),
    "ei-mlp": _recipe(_EI, implicit="mlp"),
    "ei-identity": _recipe(_EI, implicit="identity"),
    "sa-crf": _recipe(_CHAIN, head="collapsed"),
    "pipeline": _recipe(replace(_ZHANG, loss="log"), _WINDOW, head="pipeline"),
    "joint": _recipe(_ZHANG, _WINDOW, head="factored"),
    "collapse": _recipe(_ZHANG, _WINDOW, head="collapsed"),
    "bi-gru": _recipe(_CHAIN, _GRU, characters=False, layers=1),
    "mbi-gru": _recipe(_CHAIN, _GRU, characters=False),
    "hbi-gru": _recipe(_CHAIN, _GRU, layers=1),
    "hmbi-gru": _recipe(_CHAIN, _GRU),
    "ss": _recipe(_SS, _SPARSE, words=False),
    "ss-emb": _recipe(_SS, _SPARSE),
}

_NEURAL = replace(_EI, lattice="tags", learning_rate=5e-3, batch_words=500)
_GENTLE = replace(_NEURAL, learning_rate=2e-3)
_LINEAR = replace(_NEURAL, optimizer="adagrad", learning_rate=0.1, l2=1e-4, epochs=5)
_TAGGER = Design(layers=1, width=200, dropout=0.3, implicit=None, head="collapsed")
_TEMPLATES = replace(_SPARSE, words=False, reach=2, head="collapsed")
_CLASSIFIER = Design(characters=False, layers=1, width=200, implicit=None, pooling="max")

TASKS: dict[Task, dict[str, Recipe]] = {
    "targets": RECIPES,
    "tags": {
        "crf": _recipe(_LINEAR, _TEMPLATES),
        "m3n": _recipe(replace(_LINEAR, loss="hinge"), _TEMPLATES),
        "perceptron": _recipe(replace(_LINEAR, loss="perceptron"), _TEMPLATES),
        "hmm": _recipe(_LINEAR, words=False, context=None, head="emissions"),
        "window": _recipe(_NEURAL, _TAGGER, context="window"),
        "cnn": _recipe(_NEURAL, _TAGGER, context="convolution", layers=2),
        "bilstm": _recipe(_NEURAL, _TAGGER),
        "bigru": _recipe(_NEURAL, _TAGGER, context="gru"),
    },
    "label": {
        "linear": _recipe(
            replace(_LINEAR, l2=0.01, epochs=10, hinge_cost=1.0),
            _TEMPLATES,
            reach=0,
            feature_dropout=0.7,
            pooling="sum",
        ),
        "average": _recipe(_GENTLE, _CLASSIFIER, context=None, pooling="mean"),
        "attention": _recipe(_GENTLE, _CLASSIFIER, context=None, pooling="attention"),
        "cnn": _recipe(_GENTLE, _CLASSIFIER, context="convolution"),
        "lstm": _recipe(replace(_NEURAL, learning_rate=3e-3), _CLASSIFIER),
    },
}


def find_recipe(task: Task, name: str) -> tuple[str, Recipe]:
    """The recipe with its own name. A task's "default" is its first."""
    if task not in TASKS:
        raise TargetscopeError(f"unknown task {task!r}; choose from {', '.join(TASKS)}")
    recipes = TASKS[task]
    name = next(iter(recipes)) if name == "default" else name
    if name not in recipes:
        others = " or ".join(other for other in TASKS if name in TASKS[other])
        raise TargetscopeError(
            f"the recipe {name} needs --task {others}"
            if others
            else f"unknown recipe {name!r}; choose from {', '.join(recipes)}"
        )
    return name, recipes[name]
