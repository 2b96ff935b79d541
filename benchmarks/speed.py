"""Measure targetscope beside its peers, and print a Markdown table. Run it on a quiet machine."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import against_peers
import offline
import online
from inputs import Bench

PARTS = {
    "core": offline.core,
    "peers": against_peers.analysis,
    "latency": offline.latency,
    "shapes": offline.shapes,
    "server": online.server,
    "report": offline.report,
    "spark": online.spark,
    "training": against_peers.training,
    "scale": offline.scale,
    "install": offline.install,
}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the data folder of docs/data.md")
    parser.add_argument(
        "--peers", type=Path, help="the folder that peers/install made, for SetFit and PyABSA"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=list(PARTS))
    arguments = parser.parse_args()
    print("| Measure | Figure |\n|---|---|")
    with TemporaryDirectory() as work:
        bench = Bench(arguments.data.resolve(), Path(work), arguments.peers and arguments.peers.resolve())
        for part in arguments.only:
            PARTS[part](bench)


if __name__ == "__main__":
    main()
