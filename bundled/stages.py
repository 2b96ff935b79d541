"""What each model on the way to the bundled one learns from."""

from dataclasses import dataclass, field, replace

from targetscope.training.settings import Settings


@dataclass(frozen=True)
class Stage:
    """In `settings`, `start_from` and `teacher` name earlier stages.

    passes: how many times over each labelled source is taken.
    unlabelled: how many passages the teacher labels, of a raw file or a source with its targets swapped.
    clauses: whether scopes are taught to meet at breaks between clauses.
    """

    settings: Settings
    passes: dict[str, float]
    unlabelled: dict[str, int] = field(default_factory=dict)
    clauses: bool = False


_TEACHER = Settings(epochs=1, batch_words=400, frozen_layers=4, int8=False)
_STUDENT = Settings(epochs=1, batch_words=600, language="en", int8=False)

# The first two learn broadly from the public corpora. The rest learn mostly from fully marked text, which
# undoes what the sparsely marked reviews taught.
STAGES = {
    "first-teacher": Stage(
        replace(_TEACHER, encoder="FacebookAI/roberta-base", learning_rate=7e-5),
        {
            "written": 0.3,
            "joined": 0.2,
            "restyled": 0.1,
            "mams": 1.5,
            "dmaste": 0.4,
            "tsa-md": 2,
            "finentity": 0.4,
            "sentfin": 0.2,
            "newsmtsc": 0.2,
            "names": 0.3,
        },
    ),
    "first-student": Stage(
        replace(
            _STUDENT,
            encoder="sentence-transformers/all-MiniLM-L6-v2",
            teacher="first-teacher",
            epochs=3,
            learning_rate=2.5e-4,
        ),
        {
            "written": 0.6,
            "joined": 0.3,
            "restyled": 0.15,
            "mams": 2,
            "dmaste": 0.6,
            "tsa-md": 2,
            "finentity": 0.5,
            "sentfin": 0.3,
            "newsmtsc": 0.2,
            "names": 0.45,
        },
        {
            "written": 5000,
            "mams": 4300,
            "amazon-electronics": 5500,
            "amazon-grocery": 1200,
            "amazon-home": 800,
            "amazon-book": 400,
            "wnut17-tweets": 5000,
        },
    ),
    "teacher": Stage(
        replace(_TEACHER, start_from="first-teacher", learning_rate=6e-5),
        {
            "reviews": 1,
            "tweets": 1,
            "written": 0.12,
            "joined": 0.03,
            "restyled": 0.015,
            "mams": 0.4,
            "scopes": 0.1,
            "finentity": 0.05,
            "sentfin": 0.04,
            "newsmtsc": 0.02,
        },
    ),
    "side-student": Stage(
        replace(_STUDENT, start_from="first-student", learning_rate=1.5e-4),
        {
            "reviews": 2,
            "tweets": 1.5,
            "written": 0.2,
            "joined": 0.06,
            "restyled": 0.03,
            "mams": 1,
            "scopes": 0.15,
            "finentity": 0.15,
            "sentfin": 0.08,
            "newsmtsc": 0.04,
            "names": 0.1,
        },
    ),
    "second-student": Stage(
        replace(_STUDENT, start_from="first-student", learning_rate=2.5e-4),
        {
            "reviews": 1.5,
            "tweets": 1.5,
            "written": 1.3,
            "joined": 0.15,
            "restyled": 0.1,
            "mams": 0.7,
            "scopes": 0.3,
            "finentity": 0.15,
            "sentfin": 0.08,
            "newsmtsc": 0.04,
            "names": 0.1,
        },
    ),
    "third-student": Stage(
        replace(_STUDENT, start_from="second-student", teacher="teacher", epochs=2, learning_rate=1.8e-4),
        {
            "reviews": 0.35,
            "tweets": 0.35,
            "written": 0.45,
            "joined": 0.04,
            "restyled": 0.03,
            "mams": 0.9,
            "scopes": 0.35,
            "sentfin": 0.06,
            "finentity": 0.08,
        },
        {
            "mams": 1200,
            "amazon-electronics": 3000,
            "amazon-grocery": 700,
            "amazon-home": 500,
            "amazon-fashion": 300,
            "amazon-book": 300,
            "wnut17-tweets": 5500,
        },
    ),
    "fourth-student": Stage(
        replace(_STUDENT, start_from="third-student", learning_rate=9e-5),
        {
            "reviews": 0.45,
            "tweets": 0.6,
            "written": 0.45,
            "joined": 0.04,
            "mams": 1.3,
            "scopes": 0.25,
            "sentfin": 0.04,
        },
        clauses=True,
    ),
}
SHARES = {
    "first-student": 0.1,
    "side-student": 0.3,
    "second-student": 0.1,
    "third-student": 0.3,
    "fourth-student": 0.2,
}
"""The bundled model is this average of their weights, which keeps most of what each is best at."""
