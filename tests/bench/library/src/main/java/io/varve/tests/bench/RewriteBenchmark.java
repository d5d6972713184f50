package io.varve.tests.bench;

import io.varve.ReadRequest;
import io.varve.Term;
import io.varve.VariantReader;
import io.varve.iceberg.internal.rewrite.IcebergFiles;
import io.varve.internal.advice.StoredTable;
import io.varve.internal.advice.Verification;
import io.varve.internal.batch.RowBuffer;
import io.varve.internal.scan.FileTask;
import io.varve.internal.scan.TaskReader;
import io.varve.internal.storage.Source;
import io.varve.paimon.internal.rewrite.PaimonFiles;
import io.varve.tests.support.Workload;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.commons.io.function.IOConsumer;
import org.apache.iceberg.hadoop.HadoopTables;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.table.FileStoreTableFactory;

/**
 * What {@code varve optimize} costs as partitions grow, and what share of that is verification.
 * Times are the process's CPU time, so a busy machine disturbs them little.
 */
final class RewriteBenchmark {
  private static final int PARTITIONS = 200;
  private static final int PARTITION_ROWS = 20;
  private static final int RUNS = 3;

  private record Cost(double seconds, long metadataBytes, long snapshots) {}

  private final Bench bench;
  private final String format;

  private RewriteBenchmark(Bench bench, String format) {
    this.bench = bench;
    this.format = format;
  }

  static void run(Bench bench) throws IOException {
    for (String format : List.of("iceberg", "paimon")) {
      RewriteBenchmark benchmark = new RewriteBenchmark(bench, format);
      benchmark.verification();
      benchmark.partitions();
    }
  }

  private void partitions() throws IOException {
    bench.heading(
        Bench.format("%s, %d partitions against %d", format, 10 * PARTITIONS, PARTITIONS));
    // The first warms the JVM up.
    optimize(2 * PARTITIONS);
    Cost many = optimize(10 * PARTITIONS);
    Cost few = optimize(PARTITIONS);
    System.out.println("  " + many + "\n  " + few);
    bench.atMost("Snapshots added", (double) many.snapshots(), 20);
    bench.atMost("CPU time", many.seconds() / few.seconds(), 12);
    bench.atMost(
        "Bytes of metadata added", (double) many.metadataBytes() / few.metadataBytes(), 12);
  }

  private Cost optimize(int partitions) throws IOException {
    Path records =
        Files.write(
            bench.scratch.resolve("partitions.jsonl"),
            IntStream.range(0, partitions * PARTITION_ROWS)
                .mapToObj(
                    i ->
                        Bench.format(
                            "{\"p\":%d,\"n\":%d,\"k\":\"k%d\"}", i / PARTITION_ROWS, i, i % 7))
                .toList());
    Path table = load(records, "--column", "$.p:int", "--partition-by", "p");
    long bytes = metadata(table).stream().mapToLong(file -> file.toFile().length()).sum();
    long snapshots = snapshots(table);
    double seconds = cpuSeconds(() -> Bench.varve("optimize", format + ":" + table));
    return new Cost(
        seconds,
        metadata(table).stream().mapToLong(file -> file.toFile().length()).sum() - bytes,
        snapshots(table) - snapshots);
  }

  /** Verification is timed by itself, on the files that the call has read and written. */
  private void verification() throws IOException {
    bench.heading(
        Bench.format("%s, %,d events: shares of optimize's CPU time", format, bench.rows));
    double call = Double.MAX_VALUE;
    double digest = Double.MAX_VALUE;
    double check = Double.MAX_VALUE;
    double readBack = Double.MAX_VALUE;
    double leaves = Double.MAX_VALUE;
    for (int run = 0; run < RUNS; run++) {
      Path folder = load(Workload.events(bench.rows));
      StoredTable before = stored(folder);
      call = Math.min(call, cpuSeconds(() -> Bench.varve("optimize", format + ":" + folder)));
      StoredTable after = stored(folder);
      Verification verification = new Verification(before.columns(), folder.toString());
      double[] adding = {0};
      read(
          before,
          batch -> adding[0] += Bench.Clock.THREAD_CPU.best(1, () -> verification.add(batch)));
      digest = Math.min(digest, adding[0]);
      check =
          Math.min(
              check, cpuSeconds(() -> verification.checkWritten(files(after), bench.rows, false)));
      readBack = Math.min(readBack, cpuSeconds(() -> read(after, batch -> {})));
      leaves = Math.min(leaves, cpuSeconds(() -> readLeaves(after)));
    }
    System.out.println(Bench.format("  The call takes %.2f s", call));
    bench.show("The digest of the rows read", digest / call);
    bench.show("Reading the new files back", readBack / call);
    bench.show("The digest of those", (check - readBack) / call);
    bench.atMost("All of verification", (digest + check) / call, 0.2);
    bench.show("Reading them back as leaves, with no Variant rebuilt", leaves / call);
  }

  /** The least that a digest of shredded columns would cost. */
  private static void readLeaves(StoredTable table) throws IOException {
    ReadRequest request =
        ReadRequest.builder().select(Term.column("payload").stillShredded()).build();
    for (Source.Opener file : files(table)) {
      try (VariantReader reader =
          TaskReader.open(null, List.of(FileTask.of(file, null)), request, RowBuffer.ALLOCATOR)) {
        while (reader.loadNextBatch()) {
          reader.getVectorSchemaRoot().clear();
        }
      }
    }
  }

  private Path load(Path records, String... flags) throws IOException {
    Path table = Files.createTempDirectory(bench.scratch, format).resolve("t");
    Bench.varve(
        Stream.concat(
                Stream.of("load", records, format + ":" + table, "--shred", "none"),
                Stream.of(flags))
            .toArray());
    return table;
  }

  private StoredTable stored(Path folder) {
    return format.equals("iceberg")
        ? new IcebergFiles(new HadoopTables().load(folder.toString()))
        : new PaimonFiles(
            FileStoreTableFactory.create(
                LocalFileIO.create(), new org.apache.paimon.fs.Path(folder.toString())));
  }

  private static List<Source.Opener> files(StoredTable table) throws IOException {
    return table.files(null).stream().map(StoredTable.File::parquet).toList();
  }

  private static void read(StoredTable table, IOConsumer<VectorSchemaRoot> batches)
      throws IOException {
    try (VariantReader reader =
        TaskReader.open(
            table.columns(),
            files(table).stream().map(file -> FileTask.of(file, table.columns())).toList(),
            ReadRequest.builder().build(),
            RowBuffer.ALLOCATOR)) {
      while (reader.loadNextBatch()) {
        batches.accept(reader.getVectorSchemaRoot());
      }
    }
  }

  private static List<Path> metadata(Path table) throws IOException {
    try (Stream<Path> files = Files.walk(table)) {
      return files
          .filter(file -> Files.isRegularFile(file) && !file.toString().endsWith(".parquet"))
          .toList();
    }
  }

  private static long snapshots(Path table) throws IOException {
    return metadata(table).stream()
        .filter(file -> file.getFileName().toString().matches("snap(shot)?-.*"))
        .count();
  }

  private static double cpuSeconds(Bench.Work work) throws IOException {
    return Bench.Clock.PROCESS_CPU.best(1, work);
  }
}
