"""Run in a fresh base install: the headline example and a report must work without torch or a network."""

import json
import subprocess
import sys
from importlib.util import find_spec
from pathlib import Path

OFFLINE = """
import sys
def refuse(event, arguments):
    if event in ("socket.connect", "socket.getaddrinfo"):
        raise RuntimeError("the network was used")
sys.addaudithook(refuse)
from targetscope.cli import main
main()
"""
SENTENCE = "The pasta was great but the waiter was rude."

assert find_spec("torch") is None
for arguments in (
    ["analyze", "--text", SENTENCE, "-o", "out.jsonl"],
    ["report", "out.jsonl", "-o", "out.html"],
):
    subprocess.run([sys.executable, "-c", OFFLINE, *arguments], check=True)
targets = json.loads(Path("out.jsonl").read_text())["targets"]
assert [(t["text"], t["polarity"]) for t in targets] == [("pasta", "positive"), ("waiter", "negative")], (
    targets
)

command = Path(sys.executable).with_name("targetscope")
refusal = subprocess.run([command, "train", "out.jsonl", "-o", "model"], capture_output=True, text=True)
assert 'pip install ".[train]"' in refusal.stderr, refusal.stderr
print("The base install works.")
