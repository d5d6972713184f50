package io.varve.tests.paimon;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.apache.flink.configuration.Configuration;
import org.apache.flink.core.execution.JobClient;
import org.apache.flink.table.api.TableEnvironment;
import org.apache.paimon.Snapshot;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.fs.Path;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.ScanMode;
import org.apache.paimon.table.source.Split;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

class FlinkTest {
  private static final int KEYS = 1500;
  private static final int ROWS = 2 * KEYS;

  @TempDir java.nio.file.Path folder;
  private FlinkCluster cluster;

  @BeforeEach
  void startCluster() throws Exception {
    cluster = new FlinkCluster(folder);
    cluster.replaceTaskManager();
  }

  @AfterEach
  void stopCluster() throws Exception {
    cluster.stop();
  }

  @Test
  @Timeout(value = 6, unit = TimeUnit.MINUTES)
  void aStreamSurvivesTheLossOfItsTaskManager() throws Exception {
    TableEnvironment flink = session("streaming");
    // The changelog keeps every row that arrived, so it would show one that the key hides.
    flink.executeSql(
        """
        CREATE TABLE events (id BIGINT, payload VARIANT, PRIMARY KEY (id) NOT ENFORCED) WITH (
          'bucket' = '2', 'changelog-producer' = 'input', 'variant.inferShreddingSchema' = 'true',
          'num-sorted-run.compaction-trigger' = '3', 'write-buffer-size' = '16 mb')""");
    flink.executeSql(
        "CREATE TABLE arrivals (n BIGINT, json STRING) WITH ('continuous.discovery-interval' = '200 ms')");
    JobClient job =
        flink
            .executeSql(
                "INSERT INTO events SELECT MOD(n, %s), PARSE_JSON(json) FROM arrivals"
                    .formatted(KEYS))
            .getJobClient()
            .orElseThrow();
    FileStoreTable events = stockTable("events");

    // The second half updates the first. Some of it is on its way when the TaskManager dies.
    arrive(0, KEYS);
    awaitDistinctChanges(job, events, KEYS);
    arrive(KEYS, KEYS + 500);
    awaitDistinctChanges(job, events, KEYS + 500);
    arrive(KEYS + 500, KEYS + 1000);
    cluster.replaceTaskManager();
    arrive(KEYS + 1000, ROWS);
    awaitDistinctChanges(job, events, ROWS);
    job.cancel().get();

    assertThat(changelog(events)).isEqualTo(expected(0));
    assertThat(rows(events)).isEqualTo(expected(KEYS));
    assertThat(writers(events)).containsExactly("varve");

    // Flink's reads merge the files natively: in strict mode, anything else would fail the job.
    flink = session("batch");
    flink.executeSql("CREATE TABLE copied (id BIGINT, payload VARIANT)");
    flink
        .executeSql(
            "INSERT INTO copied SELECT * FROM events /*+ OPTIONS('varve.strict' = 'true') */")
        .await();
    assertThat(rows(stockTable("copied"))).isEqualTo(expected(KEYS));
    assertThat(writers(stockTable("copied"))).containsExactly("varve");
  }

  private TableEnvironment session(String mode) {
    Configuration configuration = cluster.configuration();
    configuration.addAll(
        Configuration.fromMap(
            Map.of(
                "execution.runtime-mode",
                mode,
                "execution.checkpointing.interval",
                "500 ms",
                "execution.checkpointing.dir",
                folder.resolve("checkpoints").toUri().toString(),
                "restart-strategy.type",
                "fixed-delay",
                "restart-strategy.fixed-delay.attempts",
                "10",
                "restart-strategy.fixed-delay.delay",
                "500 ms",
                "table.exec.sink.upsert-materialize",
                "NONE")));
    TableEnvironment flink = TableEnvironment.create(configuration);
    flink.executeSql(
        "CREATE CATALOG lake WITH ('type' = 'paimon', 'warehouse' = '%s')"
            .formatted(folder.resolve("lake").toUri()));
    flink.useCatalog("lake");
    return flink;
  }

  private FileStoreTable stockTable(String name) {
    Path location = new Path(folder.resolve("lake/default.db").resolve(name).toUri());
    return FileStoreTableFactory.create(LocalFileIO.create(), location)
        .copy(Map.of("varve.enabled", "false"));
  }

  private void arrive(int from, int to) throws Exception {
    BatchWriteBuilder builder = stockTable("arrivals").newBatchWriteBuilder();
    try (BatchTableWrite write = builder.newWrite();
        BatchTableCommit commit = builder.newCommit()) {
      for (int n = from; n < to; n++) {
        write.write(GenericRow.of((long) n, BinaryString.fromString(json(n))));
      }
      commit.commit(write.prepareCommit());
    }
  }

  private static void awaitDistinctChanges(JobClient job, FileStoreTable table, int count)
      throws Exception {
    while (Set.copyOf(changelog(table)).size() < count) {
      if (job.getJobStatus().get().isGloballyTerminalState()) {
        throw new AssertionError("The job has ended: " + job.getJobExecutionResult().get());
      }
      Thread.sleep(200);
    }
  }

  private static String json(int n) {
    return "{\"n\":" + n + ",\"tags\":[\"é\"]}";
  }

  private static List<String> expected(int first) {
    return IntStream.range(first, ROWS).mapToObj(n -> n % KEYS + " " + json(n)).sorted().toList();
  }

  private static List<String> rows(FileStoreTable table) throws IOException {
    return read(table, table.newReadBuilder().newScan().plan().splits());
  }

  private static List<String> changelog(FileStoreTable table) throws IOException {
    List<Split> splits = new ArrayList<>();
    for (Iterator<Snapshot> all = table.snapshotManager().snapshots(); all.hasNext(); ) {
      splits.addAll(
          table
              .newSnapshotReader()
              .withSnapshot(all.next())
              .withMode(ScanMode.CHANGELOG)
              .read()
              .splits());
    }
    return read(table, splits);
  }

  private static List<String> read(FileStoreTable table, List<Split> splits) throws IOException {
    List<String> rows = new ArrayList<>();
    table
        .newRead()
        .createReader(splits)
        .forEachRemaining(row -> rows.add(row.getLong(0) + " " + row.getVariant(1).toJson()));
    Collections.sort(rows);
    return rows;
  }

  /** Who wrote the files that any snapshot added. */
  private static Set<String> writers(FileStoreTable table) throws IOException {
    Set<String> writers = new HashSet<>();
    for (Iterator<Snapshot> all = table.snapshotManager().snapshots(); all.hasNext(); ) {
      for (DataSplit split :
          table.newSnapshotReader().withSnapshot(all.next()).read().dataSplits()) {
        for (DataFileMeta file : split.dataFiles()) {
          writers.add(
              Footers.writer(table.fileIO(), new Path(split.bucketPath(), file.fileName())));
        }
      }
    }
    return writers;
  }
}
