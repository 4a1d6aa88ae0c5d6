"""Make the inputs, time sheetreg beside its peers, verify the results, and print the ratios as Markdown.

    python benchmarks/run.py [workbooks] [scaling] [calls] [commands] [--real FOLDER]

It needs the `bench` extra, and LibreOffice. With no part named, all run.
"""

import argparse
import compileall
import tempfile
from pathlib import Path

import books
import calls
import commands

import sheetreg

PARTS = {"workbooks": books.compare, "scaling": books.scale, "calls": calls.compare, "commands": commands.compare}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("parts", nargs="*", help=", ".join(PARTS))
    parser.add_argument("--real", type=Path, help="a folder of real workbooks, to time in one process")
    options = parser.parse_args()
    compileall.compile_dir(Path(sheetreg.__file__).parent, quiet=1)  # as an installed package is
    with tempfile.TemporaryDirectory() as folder:
        for part in options.parts or ([] if options.real else PARTS):
            PARTS[part](Path(folder))
    if options.real:
        books.real(options.real)
