"""Print the licences of the crates that are linked into the native library."""

import json
import re
import subprocess
from collections import defaultdict
from pathlib import Path
from typing import Any

NOTICE_FILE = re.compile(r"(licen[cs]e|copying|copyright|notice|unlicense)", re.IGNORECASE)

Package = dict[str, Any]


def cargo(*arguments: str) -> str:
    return subprocess.run(["cargo", *arguments, "--locked"], check=True, stdout=subprocess.PIPE, text=True).stdout


def linked_crates() -> list[Package]:
    tree = cargo("tree", "--package=varve-jni", "--edges=normal,no-proc-macro", "--prefix=none")
    linked = {tuple(line.split()[:2]) for line in tree.splitlines()}
    packages = json.loads(cargo("metadata", "--format-version=1"))["packages"]
    return [crate for crate in packages if crate["source"] and (crate["name"], f"v{crate['version']}") in linked]


def notices(crate: Package) -> list[str]:
    """Those of the C libraries that a crate bundles lie in its subfolders."""
    files = sorted(Path(crate["manifest_path"]).parent.rglob("*"))
    return [
        file.read_text(errors="replace").strip()
        for file in files
        if file.is_file() and NOTICE_FILE.match(file.name) and file.suffix != ".rs"
    ]


def main() -> None:
    print("Varve's native library holds the Rust standard library (MIT OR Apache-2.0) and these crates.")
    print("Where a crate or a library in it offers a choice, Varve takes the Apache, MIT or BSD licence.\n")
    crates_by_text: dict[str, list[str]] = defaultdict(list)
    for crate in linked_crates():
        print(f"{crate['name']} {crate['version']}: {crate['license']}, {crate['repository']}")
        for text in dict.fromkeys(notices(crate)):
            crates_by_text[text].append(crate["name"])
    for text, crates in crates_by_text.items():
        print(f"\n{'=' * 80}\nFrom {', '.join(crates)}:\n\n{text}")


if __name__ == "__main__":
    main()
