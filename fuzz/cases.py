"""Prints the lone shaders among the fuzzer's inputs as JSON Lines, for other compilers to judge.

usage: cases.py FOLDER
"""

import json
import sys
from pathlib import Path

from seeds import STAGES


def main() -> None:
    for path in sorted(Path(sys.argv[1]).iterdir()):
        _, *files = path.read_text(errors="replace").split("\n@@")
        if len(files) != 1:
            continue
        suffix, _, source = files[0].partition("\n")
        if suffix in STAGES:
            case = {"id": path.name, "stage": STAGES[suffix], "source": source}
            print(json.dumps(case | {"spec": None, "extensions": [], "expect": "accept"}))


if __name__ == "__main__":
    main()
