"""Print the skipped tests that no list allows, and in CI fail on them: check.py SKIPS LIST..."""

import os
import re
import sys
import tomllib
from collections.abc import Iterable
from pathlib import Path


def unlisted(skips: Iterable[str], lists: Iterable[Path]) -> list[str]:
    allowed = [pattern for file in lists for patterns in tomllib.loads(file.read_text()).values() for pattern in patterns]
    return sorted({skip for skip in skips if not any(re.search(pattern, skip) for pattern in allowed)})


def main(skips: Path, *lists: Path) -> None:
    found = unlisted(skips.read_text().splitlines(), lists)
    for skip in found:
        print(f"Skipped {skip}")
    if found and os.environ.get("CI"):
        sys.exit(f"In CI a test may skip only if it is listed, with the reason, in {' or '.join(map(str, lists))}.")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
