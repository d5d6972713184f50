"""In CI, a test that skips and isn't on a list fails the run."""

import os
import subprocess
import sys
import tempfile
import unittest
from pathlib import Path

SKIPS = Path(__file__).resolve().parents[1] / "skips"
SKIPPING = """
import unittest

class Whole(unittest.TestCase):
    @classmethod
    def setUpClass(cls):
        raise unittest.SkipTest("no server")

    def test_any(self):
        pass

class One(unittest.TestCase):
    def test_data(self):
        self.skipTest("no data")
"""


class SkipsTest(unittest.TestCase):
    def setUp(self):
        self.folder = Path(self.enterContext(tempfile.TemporaryDirectory()))
        (self.folder / "test_skipping.py").write_text(SKIPPING)
        self.assertEqual(self.script("run_unittest.py").returncode, 0)

    def script(self, name, *arguments, ci="true"):
        environment = os.environ | {"VARVE_SKIPS": "skips", "CI": ci}
        command = [sys.executable, SKIPS / name, *arguments]
        return subprocess.run(command, cwd=self.folder, env=environment, capture_output=True, text=True, check=False)

    def check(self, allowed, ci):
        (self.folder / "allowed.toml").write_text(f"Why = {allowed}")
        done = self.script("check.py", "skips", SKIPS / "allowed.toml", "allowed.toml", ci=ci)
        return done.returncode, done.stdout

    def test_an_unlisted_skip_is_shown_and_fails_only_in_ci(self):
        shown = "Skipped test_skipping.One.test_data: no data\n"
        self.assertEqual(self.check(["no server"], ci="true"), (1, shown))
        self.assertEqual(self.check(["no server"], ci=""), (0, shown))

    def test_a_whole_class_counts_too(self):
        self.assertEqual(self.check(["no data"], ci="true")[0], 1)
        self.assertEqual(self.check(["no data", "no server"], ci="true"), (0, ""))
