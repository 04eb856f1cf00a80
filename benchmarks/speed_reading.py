"""Reading a million rows in each text format, beside pandas and, if given, another checkout. CPU seconds."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import pandas as pd
from common import frame_of, load, parser_with_folder, print_header, print_row

TIMED = """
import sys, time
sys.path.insert(0, sys.argv[1])
import pandas as pd
from stclib import read_corpus
path = sys.argv[2]
started = time.process_time()
{}
print(time.process_time() - started)
"""
FORMATS = {
    "csv": (lambda frame, path: frame.to_csv(path, index=False), "pd.read_csv(path)"),
    "jsonl": (lambda frame, path: frame.to_json(path, orient="records", lines=True), "pd.read_json(path, lines=True)"),
    "json": (lambda frame, path: frame.to_json(path, orient="records"), "pd.read_json(path)"),
    "parquet": (lambda frame, path: frame.to_parquet(path), "pd.read_parquet(path)"),
}


def seconds(statement: str, checkout: Path, path: Path) -> float:
    command = [sys.executable, "-P", "-c", TIMED.format(statement), str(checkout), str(path)]
    return float(subprocess.run(command, capture_output=True, text=True, check=True).stdout)


def main(arguments: argparse.Namespace) -> None:
    source = frame_of(load(arguments.folder, "wordnet"))[["label", "title", "body"]]
    frame = pd.concat([source] * (arguments.rows // len(source) + 1), ignore_index=True).head(arguments.rows)
    here, others = Path(__file__).parents[1], [arguments.beside] if arguments.beside else []
    print_header(["Format", "MB", "stclib", *(["The other checkout"] * len(others)), "pandas"])
    with tempfile.TemporaryDirectory() as folder:
        for suffix in arguments.formats.split(","):
            write, peer = FORMATS[suffix]
            write(frame, path := Path(folder, f"rows.{suffix}"))
            runs = [*(("read_corpus(path)", checkout) for checkout in (here, *others)), (peer, here)]
            turns = [[seconds(*run, path) for run in runs] for _ in range(arguments.turns)]
            best = (f"{min(times):.2f}" for times in zip(*turns, strict=True))
            print_row([suffix, path.stat().st_size // 10**6, *best])


if __name__ == "__main__":
    parser = parser_with_folder(__doc__)
    parser.add_argument("--beside", type=Path, help="a checkout of another release")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--turns", type=int, default=3)
    parser.add_argument("--formats", default=",".join(FORMATS))
    main(parser.parse_args())
