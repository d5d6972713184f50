"""Dependencies point one way, between Java's packages and between Rust's modules."""

import graphlib
import re
import unittest
from collections import defaultdict
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
NOT_CODE = re.compile(r'"(?:\\.|[^"\\\n])*"|/\*.*?\*/|//[^\n]*', re.DOTALL)
JAVA = sorted(ROOT.glob("java/*/src/main/java/**/*.java"))
RUST = sorted(ROOT.glob("native/*/src/**/*.rs"))


def code(file):
    return NOT_CODE.sub("", file.read_text())


def java_packages():
    uses = defaultdict(set)
    for file in JAVA:
        own = re.search(r"package ([\w.]+);", code(file))[1]
        uses[own] |= set(re.findall(r"\b(io\.varve(?:\.[a-z]\w*)*)\.[A-Z]", code(file))) - {own}
    # The public package has both the values that all others take, and the entry points that call them.
    del uses["io.varve"]
    return uses


def rust_modules():
    """For each module, the siblings that it or anything inside it uses."""
    uses = defaultdict(set)
    for file in RUST:
        crate, _, *rest = file.relative_to(ROOT / "native").with_suffix("").parts
        own = (crate, *(part for part in rest if part not in ("mod", "lib")))
        for start, path in re.findall(r"\b(crate|super)::((?:[a-z_]+::)*[a-z_]+)", code(file)):
            used = (*(own[:1] if start == "crate" else own[:-1]), *path.split("::"))
            depth = next((at for at, (a, b) in enumerate(zip(own, used, strict=False)) if a != b), None)
            if depth is not None:
                uses[own[: depth + 1]].add(used[: depth + 1])
    return uses


class DependenciesTest(unittest.TestCase):
    def assert_no_circle(self, uses):
        self.assertGreater(len(list(graphlib.TopologicalSorter(uses).static_order())), 20)

    def test_java_packages_form_no_circle(self):
        self.assert_no_circle(java_packages())

    def test_rust_modules_form_no_circle(self):
        self.assert_no_circle(rust_modules())

    def test_only_core_uses_jni(self):
        outside = [file for file in JAVA if not file.is_relative_to(ROOT / "java/core")]
        self.assertEqual([file for file in outside if "io.varve.internal.jni" in code(file)], [])

    def test_each_package_and_module_says_what_it_is_for(self):
        self.assertEqual({file.parent for file in JAVA if not (file.parent / "package-info.java").exists()}, set())
        self.assertEqual([file for file in RUST if not file.read_text().startswith("//!")], [])
