"""The packaged jar in each Spark, beside each format and neighbour."""

import os
import re
import shutil
import zipfile

import installs
from harness import HERE, QUICK_START, HostTest, free_port, joined


class VersionsTest(HostTest):
    def test_each_spark(self):
        for spark in ["4.0.0", "4.1.0", "4.2.1"]:
            with self.subTest(spark):
                self.setUp()
                self.assert_native(self.queries(spark, "parquet"), "parquet")

    def run_suites(self, spark, jars, suites, *options):
        """Run classes of tests/spark in a Spark that Maven doesn't run them in."""
        tests = installs.jars("org.junit.platform:junit-platform-console-standalone:1.14.4", alone=True)
        tests += installs.jars("org.assertj:assertj-core:3.27.7")
        module = installs.ROOT / "tests/spark"
        tests += [module / "target/classes", installs.ROOT / "tests/support/target/classes"]
        path = joined([*tests, module / "target/test-classes", self.plugin, *jars, installs.spark(spark) / "jars/*"])
        output = self.run_to_end(
            *["java", f"@{module}/jvm.options", *QUICK_START, "-cp", path, f"-Dvarve.root={installs.ROOT}"],
            *[f"-Dvarve.data={installs.ROOT}/../shared/data", f"-Dvarve.seed={os.environ.get('VARVE_SEED', '1')}"],
            *[*options, "org.junit.platform.console.ConsoleLauncher", "execute", "--fail-if-no-tests"],
            *(f"--select-class=io.varve.tests.spark.{suite}" for suite in suites),
        )
        self.assertRegex(output, r"[1-9]\d* tests successful")

    def test_generated_queries_on_the_newest_spark(self):
        self.run_suites("4.3.0", [], ["DifferentialTest"], "-Dvarve.queries=30")

    def test_deltas_suites_on_spark_4_2(self):
        (queries,) = installs.jars("org.apache.spark:spark-sql_2.13:4.2.1:tests", alone=True)
        shutil.copy(queries, installs.ROOT / "tests/spark/target/spark-tests")
        own = [f"Delta{name}Test" for name in ["Deletes", "Scan", "Schemas", "Bounds", "Write", "Model"]]
        outside = ["SqlInputsTest", "TpcTest", "ColumnTypesTest", "DifferentialTest", "DmlTest", "TimeWindowsTest"]
        # Delta's commits are slow, and the outside suites together would pass the time limit of one process.
        for suites in [own, *([suite] for suite in outside)]:
            with self.subTest(suites):
                self.run_suites("4.2.1", installs.delta("4.2.1", "4.4.1"), suites, "-Dvarve.delta=true")

    def test_delta_passed_with_jars(self):
        for spark, version in [("4.2.1", "4.4.1"), ("4.1.4", "4.4.0")]:
            with self.subTest(spark):
                self.setUp()
                output = self.queries(spark, "delta", jars=installs.delta(spark, version))
                self.assertRegex(output, "delta: native write, native scan")
                self.assertEqual(re.findall("leaves this to stock.*", output), [])

    def test_another_delta_stays_stock(self):
        output = self.queries("4.1.4", "delta", "parquet", jars=installs.jars("io.delta:delta-spark_4.1_2.13:4.3.1"))
        self.assert_has(output, "delta: stock write, stock scan", "Varve left this scan to stock (Varve works with Delta")
        self.assertRegex(output, "parquet: native write, native scan")
        lines = re.findall("leaves this to stock: (.*), which lacks|leaves this to stock", output)
        self.assertEqual(lines, ["Varve works with Delta 4.4, and this is Delta 4.3.1"])

    def test_the_spark_pages_example_with_the_spark_that_pip_gives(self):
        python = installs.python_with("pyspark-unpinned", "pyspark")
        example = re.search(r"```python\n(.*?)```", (installs.ROOT / "docs/spark.md").read_text(), re.DOTALL)[1]
        (self.folder / "dist").mkdir()
        shutil.copy(self.plugin, self.folder / "dist/varve-spark_2.13.jar")
        self.environment["PYSPARK_PYTHON"] = str(python)
        self.assert_has(self.run_to_end(python, "-c", example), "|   7|", "Varve(paths=[payload:$.user.id::int")

    def test_iceberg_1_11(self):
        for spark in ["4.0.5", "4.1.4"]:
            with self.subTest(spark):
                self.setUp()
                self.assert_native(self.queries(spark, "iceberg", jars=installs.iceberg(spark, "1.11.0")), "iceberg")

    def test_iceberg_1_10_stays_stock(self):
        output = self.queries("4.0.5", "iceberg", "parquet", jars=installs.iceberg("4.0.5", "1.10.1"))
        self.assert_has(output, "iceberg: stock write, stock scan", "parquet: native write, native scan")
        self.assertEqual(output.count("leaves this to stock: Varve works with Iceberg 1.11 and 1.12, and this is"), 1)
        self.assert_has(output, "this is Iceberg 1.10.1")

    def test_older_paimons_stay_stock(self):
        hadoop = installs.jars("org.apache.hadoop:hadoop-client:3.4.1")
        for version in ["1.3.1", "1.4.2", "2.0.0"]:
            with self.subTest(version):
                paimon = installs.jars(f"org.apache.paimon:paimon-bundle:{version}")
                logging = [jar for jar in hadoop if "reload4j" not in jar.name]
                path = joined([installs.built("paimon", "-bundle"), *paimon, *logging])
                java = ["java", *QUICK_START, "--add-opens=java.base/java.nio=ALL-UNNAMED", "-cp", path]
                output = self.run_to_end(*java, HERE / "PaimonJob.java", self.folder / version)
                self.assert_has(output, '{"n":7}', f"Varve works with Paimon 2.1, and this is Paimon {version}")

    def test_newer_javas(self):
        for java, spark, kind in [(21, "4.0.5", "iceberg"), (25, "4.3.0", "parquet")]:
            with self.subTest(java):
                self.setUp()
                self.environment["JAVA_HOME"] = str(installs.java(java))
                jars = installs.iceberg(spark, "1.12.0") if kind == "iceberg" else []
                output = self.queries(spark, kind, jars=jars)
                self.assert_native(output, kind)
                self.assertNotRegex(output, r"WARNING: .*io\.varve")
                for target in ["iceberg:a", "paimon:b"]:
                    self.assertNotIn("WARNING", self.varve("load", "-", target, given='{"n":7}'))
                    self.assertEqual(self.varve("read", target, "--select", "$.n"), '{"$.n":7}\n')


class BrokenHostTest(HostTest):
    def without(self, jar, class_name, method):
        """A copy of a jar in which a class has lost a method, by a change of its name."""
        copy = self.folder / f"broken-{jar.name}"
        entry = class_name.replace(".", "/") + ".class"
        name = len(method).to_bytes(2, "big") + method.encode()
        with zipfile.ZipFile(jar) as source, zipfile.ZipFile(copy, "w") as target:
            self.assertIn(name, source.read(entry))
            for each in set(source.namelist()):
                content = source.read(each)
                target.writestr(each, content.replace(name, name[:-1] + b"_") if each == entry else content)
        return copy

    def test_a_spark_that_lacks_a_method(self):
        sql = next((installs.spark("4.0.5") / "jars").glob("spark-sql_2.13-*.jar"))
        broken = self.without(sql, "org.apache.spark.sql.SparkSessionExtensions", "injectPreCBORule")
        jars = installs.iceberg("4.0.5", "1.12.0")
        output = self.queries("4.0.5", "parquet", "iceberg", jars=jars, settings={"spark.driver.extraClassPath": broken})
        self.assert_has(output, "parquet: stock write, stock scan", "iceberg: stock write, stock scan")
        self.assert_has(output, "Varve works with Spark 4.0 to 4.3, and this is Spark 4.0.5", "injectPreCBORule")

    def test_formats_that_lack_a_method(self):
        # Stock must be able to run the queries without these methods.
        times = "org.apache.iceberg.util.DateTimeUtil"
        iceberg = self.without(installs.iceberg("4.0.5", "1.12.0")[0], times, "nanosFromTimestamptz")
        paimon = self.without(installs.paimon("2.1.0")[0], "org.apache.paimon.utils.LongIterator", "fromArray")
        output = self.queries("4.0.5", "iceberg", "paimon", jars=[iceberg, paimon])
        self.assert_has(output, "iceberg: stock write, stock scan", "paimon: stock write, stock scan")
        self.assert_has(output, "Iceberg 1.12.0, which lacks", "Paimon 2.1.0, which lacks")

    def test_a_format_that_lacks_what_varve_reaches_by_reflection(self):
        scan = "org.apache.iceberg.spark.source.SparkChangelogScan"
        iceberg = self.without(installs.iceberg("4.0.5", "1.12.0")[0], scan, "expectedSchema")
        output = self.queries("4.0.5", "iceberg", jars=[iceberg])
        self.assert_has(output, "iceberg: stock write, stock scan", f"Iceberg 1.12.0, which lacks {scan}.projection")

    def test_an_executor_that_cannot_load_the_library(self):
        output = self.queries(
            *["4.0.5", "parquet", "iceberg", "paimon"],
            jars=installs.iceberg("4.0.5", "1.12.0") + installs.paimon("2.1.0"),
            settings={"spark.executor.extraJavaOptions": "-Dvarve.library.path=absent.so"},
            master="local-cluster[1,2,1024]",
        )
        self.assert_has(output, *(f"{kind}: stock write, native scan" for kind in ["parquet", "iceberg", "paimon"]))
        log = max((installs.spark("4.0.5") / "work").glob("*/*/stderr"), key=os.path.getmtime)
        self.assertEqual(log.read_text().count("leaves this to stock: Can't load Varve's native library"), 1)


class NeighboursTest(HostTest):
    def test_comet_in_either_order(self):
        comet = installs.jars("org.apache.datafusion:comet-spark-spark4.1_2.13:1.2.0", alone=True)
        iceberg = installs.iceberg("4.1.4", "1.12.0")
        documented = re.search(r"```properties\n(spark.plugins.*?)```", (installs.ROOT / "docs/spark.md").read_text(), re.DOTALL)
        settings = dict(line.split(maxsplit=1) for line in documented[1].splitlines())
        for order in (1, -1):
            with self.subTest(order):
                self.setUp()
                settings["spark.plugins"] = ",".join(settings["spark.plugins"].split(",")[::order])
                settings["spark.driver.extraClassPath"] = joined([*iceberg, *comet, self.plugin][::order])
                output = self.queries("4.1.4", "parquet", "iceberg", settings=settings)
                self.assert_native(output, "parquet", "iceberg")
                for plan in re.findall(r"plan [12]:.*?== Initial Plan", output, re.DOTALL):
                    self.assertRegex(plan, r"(?s)CometHashAggregate.*CometHashAggregate.*Varve\(")
                self.assertEqual(output.count("plan 2:"), 2)

    def test_a_connect_server(self):
        port = free_port()
        settings = self.catalogs("iceberg") | {"spark.connect.grpc.binding.port": str(port)}
        command = self.spark_submit("4.1.4", installs.iceberg("4.1.4", "1.12.0"), settings)
        server = "org.apache.spark.sql.connect.service.SparkConnectServer"
        self.serve(*command, "--class", server, "spark-internal", port=port)
        self.environment["SPARK_REMOTE"] = f"sc://127.0.0.1:{port}"
        python = installs.python_with("connect-client", "pyspark-client==4.1.1")
        self.assert_native(self.run_to_end(python, HERE / "queries.py", "parquet", "iceberg"), "parquet", "iceberg")

    def test_icebergs_session_catalog(self):
        catalog = "spark.sql.catalog.spark_catalog"
        settings = {catalog: "org.apache.iceberg.spark.SparkSessionCatalog", f"{catalog}.type": "hadoop"}
        settings[f"{catalog}.warehouse"] = str(self.folder / "session")
        output = self.queries("4.0.5", "session", jars=installs.iceberg("4.0.5", "1.12.0"), settings=settings)
        self.assert_native(output, "session")

    def test_a_rest_catalog_from_spark_and_from_the_command(self):
        port = free_port()
        server = installs.jars(
            "org.apache.iceberg:iceberg-core:1.12.0",
            "org.apache.iceberg:iceberg-core:1.12.0:tests",
            "org.apache.hadoop:hadoop-client-runtime:3.4.1",
            "org.xerial:sqlite-jdbc:3.54.1.0",
            "org.eclipse.jetty.ee10:jetty-ee10-servlet:12.1.15",
        )
        self.serve("java", *QUICK_START, "-cp", joined(server), HERE / "RestCatalog.java", self.folder, str(port), port=port)
        catalog = {"type": "rest", "uri": f"http://127.0.0.1:{port}"}
        settings = {f"spark.sql.catalog.iceberg.{key}": value for key, value in catalog.items()}
        output = self.queries("4.0.5", "iceberg", jars=installs.iceberg("4.0.5", "1.12.0"), settings=settings)
        self.assert_native(output, "iceberg")

        (self.folder / "rest.properties").write_text("".join(f"{key}={value}\n" for key, value in catalog.items()))
        rest = ("--catalog", "rest.properties")
        read = self.varve("read", "iceberg:db.iceberg_events", *rest, "--select", "id", "--where", "$.n:int = 7")
        self.assertEqual(read, '{"id":7}\n')
        self.varve("load", "-", "iceberg:db.loaded", *rest, given='{"n":8}')
        self.assertEqual(self.varve("read", "iceberg:db.loaded", *rest, "--select", "$.n"), '{"$.n":8}\n')
