"""What users install, tried as they would try it, outside the checkout.

The README's command builds the packages, unless VARVE_DIST names a folder that has them.
"""

import functools
import gzip
import json
import os
import re
import shlex
import shutil
import subprocess
import tempfile
import unittest
import zipfile
from collections import Counter
from pathlib import Path

import installs
import wheels
from harness import HostTest, joined
from test_quick import ICEBERGS, SPARKS

HERE = Path(__file__).resolve().parent
ROOT = installs.ROOT
DIST = ROOT / os.environ.get("VARVE_DIST", "dist")
DATA = Path(os.environ.get("VARVE_DATA", ROOT.parent / "shared/data"))
VERSION = re.search(r'(?m)^version = "(.*)"$', (ROOT / "Cargo.toml").read_text())[1]
BLOCKS = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", (ROOT / "README.md").read_text())
ICEBERG_SPARK = SPARKS[2]
# In the order of their text, as the records have no order in a table.
WHOLE_RECORDS = "SELECT md5(to_json(payload)) FROM events ORDER BY 1"
LOAD_WITH_THE_WHEEL = """
import varve
lines = varve.session("iceberg").read.option("singleVariantColumn", "payload").json("calls.jsonl.gz")
lines.writeTo("db.loaded").create()
"""


def readme(language):
    return [text for name, text in BLOCKS if name == language]


def readme_commands(word):
    """The lines of the README's one block of commands that has this word."""
    (block,) = [block for block in readme("sh") if word in block]
    return [line for line in block.replace("\\\n", " ").splitlines() if line.strip()]


def setUpModule():
    if "VARVE_DIST" not in os.environ:
        (package,) = [line for line in readme_commands("pyspark") if line.startswith("scripts/package")]
        subprocess.run(["bash", "-c", package], cwd=ROOT, check=True)


@functools.cache
def installed_python():
    """A new virtual environment after the README's pip command. It has the PySpark that all tests share."""
    folder = Path(unittest.enterModuleContext(tempfile.TemporaryDirectory()))
    tools = wheels.environment(folder / "venv", ICEBERG_SPARK, wheels.data_frames())
    (folder / "dist").symlink_to(DIST)
    (pip,) = [line for line in readme_commands("pyspark") if line.startswith("pip ")]
    subprocess.run(["bash", "-c", f"{shlex.quote(str(tools))}/{pip} --quiet --no-index"], cwd=folder, check=True)
    return tools / "python"


class PackagesTest(HostTest):
    def setUp(self):
        super().setUp()
        wheels.use_shared_downloads(self.folder)
        self.environment |= {"VARVE_STRICT": "true", "PYTHONPATH": ""}

    def plugin_jar(self):
        return Path(shutil.copy(DIST / "varve-spark_2.13.jar", self.folder))

    def installed_command(self):
        self.run_to_end("tar", "-xzf", DIST / f"varve-{VERSION}.tar.gz")
        return self.folder / f"varve-{VERSION}/bin/varve"

    def test_the_readme_has_only_what_is_run_here(self):
        self.assertEqual([name for name, _ in BLOCKS], ["sh", "python", "sh"])

    def test_the_readmes_commands_with_the_tarball(self):
        self.assert_readme_commands_run(self.installed_command())

    def test_the_readmes_commands_with_the_checkouts_script(self):
        self.assert_readme_commands_run(ROOT / "scripts/varve")

    def run_in_a_checkout(self, lines):
        """Run commands in a folder that has the parts of a checkout that the README uses."""
        shutil.copytree(ROOT / "tests/workload", self.folder / "tests/workload")
        return self.run_to_end("bash", "-e", "-o", "pipefail", "-c", "\n".join(lines))

    def use_as_the_checkouts_script(self, varve):
        script = self.folder / "scripts/varve"
        script.parent.mkdir()
        script.write_text(f'#!/bin/sh\nexec {shlex.quote(str(varve))} "$@"\n')
        script.chmod(0o755)

    def assert_readme_commands_run(self, varve):
        self.use_as_the_checkouts_script(varve)
        # scripts/test is left out because it is running this test.
        output = self.run_in_a_checkout(line for line in readme_commands("scripts/varve") if not line.startswith("scripts/test"))
        self.assert_has(output, "Loaded 100,000 rows", "paths shredded")
        self.assertEqual(len(re.findall(r'(?m)^\{"\$\.region:string":"[\w-]+"\}$', output)), 5, output)

    def test_the_readmes_python_example(self):
        # The packages are already built, and installed_python runs the second line.
        package, pip, *others = readme_commands("pyspark")
        self.assertEqual((package, pip.split()[0]), ("scripts/package --local", "pip"))
        self.run_in_a_checkout(others)
        output = self.run_to_end(installed_python(), "-c", "\n".join(readme("python")))

        events = map(json.loads, (self.folder / "demo/events.jsonl").read_bytes().splitlines())
        purchases = Counter(event["region"] for event in events if event["type"] == "purchase")
        shown = {region: int(count) for region, count in re.findall(r"\| *([a-z]+)\| *(\d+)\|", output)}
        self.assertTrue(purchases)
        self.assertEqual(shown, dict(purchases), output)
        self.assert_has(output, "Varve(aggregate=[", "filter=[")
        self.assertNotIn("to stock", output)
        # Iceberg logs stack traces if createOrReplace finds no table, and a newcomer would take them for a failure.
        self.assertNotIn("Exception", output)
        files = list(self.folder.glob("demo/lake/db/events/data/*.parquet"))
        self.assertTrue(files and all(b"typed_value" in file.read_bytes() for file in files), "The table is not shredded")

    def test_the_guides_do_what_they_say(self):
        self.use_as_the_checkouts_script(self.installed_command())
        self.run_in_a_checkout([shlex.join(map(str, [installed_python(), HERE / "guides.py", ROOT / "docs/guides"]))])

    def test_the_wheel_keeps_the_users_settings(self):
        self.assert_has(self.run_to_end(installed_python(), HERE / "settings.py"), "OK")

    def test_the_wheel_has_the_jar_its_types_and_a_tag_for_each_library(self):
        (wheel,) = DIST.glob(f"varve-{VERSION}-py3-none-*.whl")
        with zipfile.ZipFile(wheel) as archive, zipfile.ZipFile(self.plugin) as jar:
            self.assertEqual(archive.read("varve/varve-spark_2.13.jar"), self.plugin.read_bytes())
            self.assertIn("varve/py.typed", archive.namelist())
            linux = re.findall(r"io/varve/native/linux-(\w+)/libvarve", " ".join(jar.namelist()))
            metadata = archive.read(f"varve-{VERSION}.dist-info/WHEEL").decode()
        self.assertCountEqual(re.findall(r"Tag: py3-none-manylinux_2_\d+_(\w+)", metadata), linux)

    def test_real_records_from_the_command_and_from_the_wheel_give_stocks_answers(self):
        records = DATA / "real/llm_calls.jsonl.gz"
        if not records.exists():
            self.skipTest(f"{records} is absent")
        count = gzip.decompress(records.read_bytes()).count(b"\n")
        shutil.copy(records, self.folder / "calls.jsonl.gz")
        loaded = self.run_to_end(self.installed_command(), "load", "calls.jsonl.gz", "iceberg:iceberg/db/calls")
        self.assert_has(loaded, f"Loaded {count:,} rows", "paths shredded")

        table = "SELECT * FROM iceberg.db.calls"
        parsed, stock = self.answers(self.stock_submit(), "SELECT parse_json(value) AS payload FROM text.`calls.jsonl.gz`", table)
        (self.folder / "job.py").write_text(f"{LOAD_WITH_THE_WHEEL}\n{(HERE / 'answers.py').read_text()}")
        natives = self.answers([installed_python(), "job.py"], "SELECT * FROM db.calls", "SELECT * FROM db.loaded")
        self.assertEqual(len(parsed[-1]["rows"]), count)
        for expected, by_stock, *by_plugin in zip(parsed, stock, *natives, strict=True):
            self.assertTrue(expected["rows"])
            self.assertEqual(by_stock["rows"], expected["rows"])
            self.assertNotIn("Varve(", by_stock["plan"])
            for each in by_plugin:
                self.assertEqual(each["rows"], expected["rows"])
                self.assertIn("Varve(", each["plan"])

    def stock_submit(self):
        """Runs answers.py in a JVM that has nothing of Varve's."""
        command = ["env", f"SPARK_HOME={installs.spark(ICEBERG_SPARK)}", installs.spark(ICEBERG_SPARK) / "bin/spark-submit"]
        command += ["--master", "local[2]", "--jars", joined(installs.iceberg(ICEBERG_SPARK, ICEBERGS[-1]), ",")]
        for key, value in self.catalogs("iceberg").items():
            command += ["--conf", f"{key}={value}"]
        return [*command, HERE / "answers.py"]

    def answers(self, command, *sources):
        queries = self.folder / "queries.sql"
        queries.write_text((ROOT / "tests/workload/real/llm_calls.sql").read_text() + WHOLE_RECORDS)
        self.run_to_end(*command, queries, "answers.json", *sources)
        return json.loads((self.folder / "answers.json").read_text())

    def test_a_new_maven_project_runs_the_iceberg_example(self):
        shutil.copytree(HERE / "project", self.folder, dirs_exist_ok=True)
        example = "src/test/java/io/varve/example"
        shutil.copytree(ROOT / "java/iceberg" / example, self.folder / example)
        repository = f"-Dmaven.repo.local={self.local_repository()}"
        output = self.run_to_end("mvn", "--batch-mode", "--quiet", repository, f"-Dvarve.version={VERSION}", "test")
        (report,) = self.folder.glob("target/surefire-reports/*.txt")
        self.assert_has(report.read_text() + output, "Tests run: 1, Failures: 0, Errors: 0, Skipped: 0")

    def local_repository(self):
        """One that shares the user's downloads, takes Varve only from the packages, and installs none of it."""
        downloads, repository = Path.home() / ".m2/repository", self.folder / "repository"
        shutil.copytree(DIST / "maven", repository)
        for group in [*downloads.glob("*"), *downloads.glob("io/*")]:
            link = repository / group.relative_to(downloads)
            if not link.exists():
                link.symlink_to(group)
        return repository

    def test_each_jar_with_the_library_has_its_licences(self):
        jars = [*DIST.glob("*.jar"), *DIST.glob(f"maven/**/varve-core-{VERSION}.jar")]
        self.assertEqual(len(jars), 4)
        for jar in jars:
            with self.subTest(jar.name), zipfile.ZipFile(jar) as archive:
                self.assertRegex(" ".join(archive.namelist()), r"io/varve/native/\w+-\w+/libvarve\.")
                self.assertIn(b"parquet ", archive.read("META-INF/THIRD-PARTY-NATIVE.txt"))

    def test_each_library_has_its_sources_and_the_javadoc_of_its_api(self):
        pages = {
            "core": "Term",
            "iceberg": "iceberg/IcebergReader",
            "paimon": "paimon/PaimonReader",
            "spark_2.13": "spark/VarvePlugin",
        }
        for name, page in pages.items():
            stem = DIST / f"maven/io/varve/varve-{name}/{VERSION}/varve-{name}-{VERSION}"
            with self.subTest(name), zipfile.ZipFile(f"{stem}-javadoc.jar") as docs:
                self.assertIn(f"io/varve/{page}.html", docs.namelist())
                self.assertEqual([file for file in docs.namelist() if "/internal/" in file], [])
            with self.subTest(name), zipfile.ZipFile(f"{stem}-sources.jar") as sources:
                self.assertIn(f"io/varve/{page}.java", sources.namelist())
