"""Recipes: each names a scorer, a lattice and a loss, with settings that work untuned."""

from dataclasses import dataclass

from targetscope.runtime.folder import Decoding, LatticeName

DEFAULT_ENCODER = "intfloat/e5-small-v2"


@dataclass(frozen=True, kw_only=True)
class Recipe:
    """An `epochs` or `learning_rate` of 0 is chosen from the size of the data or of the encoder."""

    lattice: LatticeName
    loss: str = "log"
    decoding: Decoding = "posterior"
    epochs: int = 0
    learning_rate: float = 0.0
    batch_words: int = 320
    weight_decay: float = 0.01
    max_gradient_norm: float = 10.0


RECIPES = {
    "default": Recipe(lattice="scope"),
    "bio": Recipe(lattice="chain", decoding="viterbi"),
}
