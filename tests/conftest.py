import itertools
import random
import shutil
import subprocess
import sys

import pytest
from hypothesis import settings

import targetscope
from targetscope.types import Annotation, Example

settings.register_profile("quick", max_examples=60, deadline=None, derandomize=True, database=None)
settings.load_profile("quick")

THINGS = ["pasta", "waiter", "wine list", "screen", "battery life", "room"]
OPINIONS = {
    "great": "positive",
    "lovely": "positive",
    "awful": "negative",
    "rude": "negative",
    "here": "neutral",
}


def toy_example(*clauses):
    text, targets = "", []
    for thing, opinion in clauses:
        text += " but the " if text else "The "
        targets.append(Annotation(len(text), len(text) + len(thing), OPINIONS[opinion]))
        text += f"{thing} was {opinion}"
    return Example(text + ".", tuple(targets))


@pytest.fixture(scope="session")
def toy_examples():
    """A language small enough for a tiny network to learn in seconds."""
    clauses = list(itertools.product(THINGS, OPINIONS))
    chooser = random.Random(0)
    examples = [toy_example(*chooser.sample(clauses, chooser.choice([1, 2]))) for _ in range(150)]
    return examples + [Example("It was here.", ())] * 10


@pytest.fixture(scope="session")
def make_encoder(tmp_path_factory):
    """Saves an untrained Hugging Face encoder of the given type, and returns its folder."""

    def make(model_type, **sizes):
        import torch
        import transformers

        words = " ".join([*THINGS, *OPINIONS, "the was but it . a"]).split()
        vocabulary = {
            word: n for n, word in enumerate(["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *words])
        }
        folder = tmp_path_factory.mktemp(model_type)
        transformers.BertTokenizer(vocab=vocabulary).save_pretrained(folder)
        torch.manual_seed(0)
        config = transformers.AutoConfig.for_model(model_type, vocab_size=64, pad_token_id=0, **sizes)
        transformers.AutoModel.from_config(config).save_pretrained(folder)
        return str(folder)

    return make


@pytest.fixture(scope="session")
def tiny_encoder(make_encoder):
    sizes = {"hidden_size": 64, "num_hidden_layers": 2, "num_attention_heads": 2, "intermediate_size": 128}
    return make_encoder("bert", **sizes)


@pytest.fixture(scope="session")
def toy_settings(tiny_encoder):
    from targetscope.training.settings import Settings

    return Settings(encoder=tiny_encoder, epochs=20, learning_rate=3e-3, batch_words=120)


@pytest.fixture(scope="session")
def toy_model(tmp_path_factory, toy_examples, toy_settings):
    from targetscope.training.train import train

    folder = tmp_path_factory.mktemp("models") / "toy"
    train(toy_examples, folder, toy_settings)
    return folder


@pytest.fixture(scope="session")
def analyzer():
    return targetscope.load()


@pytest.fixture(scope="session")
def command():
    """Runs the real command. Unless `status` is None, it must exit with it, and never with a traceback."""

    def run(*arguments, status=0, **options):
        line = [sys.executable, "-m", "targetscope", *map(str, arguments)]
        done = subprocess.run(
            line, capture_output=True, encoding="utf-8", timeout=300, check=False, **options
        )
        assert "Traceback" not in done.stderr
        assert status in (None, done.returncode), done.stderr
        return done

    return run


@pytest.fixture(scope="session")
def browser():
    from playwright.sync_api import sync_playwright

    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    assert program, "these tests need Chromium on the PATH"
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program, args=["--disable-gpu", "--disable-quic"])


@pytest.fixture
def page(browser):
    """A tab that fails its test on a script error, a dialog, or a request beyond this machine."""
    tab, faults = browser.new_page(viewport={"width": 1280, "height": 900}), []

    def check(route):
        if route.request.url.startswith(("file:", "http://127.0.0.1:")):
            route.continue_()
        else:
            faults.append(route.request.url)
            route.abort()

    tab.route("**/*", check)
    tab.on("pageerror", faults.append)
    tab.on("dialog", lambda dialog: (faults.append(dialog.message), dialog.dismiss()))
    yield tab
    tab.close()
    assert not faults
