import json
import os
import shutil
import threading
from hashlib import sha1
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

import targetscope
from targetscope import TargetscopeError


@pytest.fixture
def folder(toy_model, tmp_path):
    return shutil.copytree(toy_model, tmp_path / "model")


@pytest.mark.parametrize("name", ["manifest.json", "model.onnx", "tokenizer.json"])
def test_a_broken_or_missing_file_is_named(folder, name):
    (folder / name).write_bytes((folder / name).read_bytes()[:40])
    with pytest.raises(TargetscopeError, match=name):
        targetscope.load(folder)
    (folder / name).unlink()
    with pytest.raises(TargetscopeError, match=name):
        targetscope.load(folder)


@pytest.mark.parametrize(
    ("change", "message"),
    [({"format_version": 99}, "upgrade targetscope"), ({"labels": ["a"]}, "do not fit")],
)
def test_a_newer_or_edited_manifest_is_refused(folder, change, message):
    manifest = folder / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | change))
    with pytest.raises(TargetscopeError, match=message):
        targetscope.load(folder)


def test_a_hub_id_fetches_the_data_files_and_no_code(folder, tmp_path, command):
    (folder / "modeling.py").write_text("raise SystemExit")
    files, commit, fetched = {path.name: path.read_bytes() for path in folder.iterdir()}, "a" * 40, set()

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.partition("?")[0]
            if "/resolve/" in path:
                fetched.add(name := path.rpartition("/")[2])
                body = files[name]
            elif "/tree/" in path:
                listing = [
                    {"type": "file", "path": n, "size": len(c), "oid": sha1(c).hexdigest()}
                    for n, c in files.items()
                ]
                body = json.dumps(listing).encode()
            else:
                body = json.dumps(
                    {"id": "team/toy", "sha": commit, "siblings": [{"rfilename": n} for n in files]}
                ).encode()
            self.send_response(200)
            for header in {
                "Content-Length": len(body),
                "X-Repo-Commit": commit,
                "ETag": sha1(body).hexdigest(),
            }.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body if self.command == "GET" else b"")

        do_HEAD = do_GET

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as hub:
        threading.Thread(target=hub.serve_forever, daemon=True).start()
        settings = {"HF_ENDPOINT": f"http://127.0.0.1:{hub.server_port}", "HF_HOME": str(tmp_path / "cache")}
        environment = {k: v for k, v in os.environ.items() if not k.startswith("HF_")} | settings
        done = command("analyze", "--text", "The room was awful.", "--model", "team/toy", env=environment)
        hub.shutdown()
    assert json.loads(done.stdout)["targets"][0]["text"] == "room"
    assert fetched == files.keys() - {"modeling.py"}


def test_a_folder_of_format_1_gives_the_same_results(tmp_path, analyzer):
    folder = shutil.copytree(analyzer.folder, tmp_path / "old")
    manifest = json.loads((folder / "manifest.json").read_text()) | {"format_version": 1}
    del manifest["task"], manifest["generative"]
    (folder / "manifest.json").write_text(json.dumps(manifest))
    text = "Great screen, awful battery life."
    assert targetscope.load(folder).analyze(text) == analyzer.analyze(text)
