package io.varve.tests.engines.optimize;

import static org.assertj.core.api.Assertions.assertThat;

import io.varve.tests.stock.StockTables;
import io.varve.tests.support.Event;
import io.varve.tests.support.HeldDisk;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import org.apache.paimon.AppendOnlyFileStore;
import org.apache.paimon.data.GenericArray;
import org.apache.paimon.data.GenericRow;
import org.apache.paimon.data.Timestamp;
import org.apache.paimon.data.variant.GenericVariant;
import org.apache.paimon.deletionvectors.BitmapDeletionVector;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.disk.IOManager;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.options.Options;
import org.apache.paimon.schema.FileSystemSchemaManager;
import org.apache.paimon.schema.Schema;
import org.apache.paimon.schema.SchemaChange;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.FileStoreTableFactory;
import org.apache.paimon.table.sink.BatchTableCommit;
import org.apache.paimon.table.sink.BatchTableWrite;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.DeletionFile;
import org.apache.paimon.types.DataTypes;
import org.apache.paimon.types.RowKind;

/** A Paimon table, whose writers commit what Paimon's for Spark do. */
@SuppressWarnings("try") // Paimon's resources may throw anything as they close.
final class PaimonModel extends ModelTable {
  static final String VECTORS = "deletion-vectors.enabled=true";
  static final String KEYED = "primary-key=id,p";
  static final String PARTITIONED = "partition=p";
  static final int C_DEFAULT = 5;

  /** Each option is {@code key=value}. */
  PaimonModel(Path warehouse, Random random, List<String> options) throws Exception {
    super(warehouse, random);
    history.add(options.toString());
    Schema.Builder schema =
        Schema.newBuilder()
            .column("id", DataTypes.BIGINT())
            .column("p", DataTypes.INT())
            .column("c", DataTypes.INT())
            .column("times", DataTypes.ARRAY(DataTypes.TIMESTAMP_WITH_LOCAL_TIME_ZONE()))
            .column("v", DataTypes.VARIANT())
            // Paimon's asynchronous stream takes ten seconds to notice a failure.
            .option("async-file-write", "false")
            .option("commit.min-retry-wait", "1 ms");
    options.forEach(option -> schema.option(option.split("=", 2)[0], option.split("=", 2)[1]));
    new FileSystemSchemaManager(
            LocalFileIO.create(), new org.apache.paimon.fs.Path(folder().toString()))
        .createTable(schema.build());
  }

  static PaimonModel random(Path warehouse, Random random) throws Exception {
    List<List<String>> kinds =
        List.of(
            List.of(),
            List.of("row-tracking.enabled=true"),
            List.of("bucket=2", "bucket-key=id"),
            List.of(KEYED, "bucket=2"),
            List.of(KEYED, "bucket=1", "data-file.thin-mode=true"),
            List.of(KEYED, "bucket=-1"));
    List<String> options = new ArrayList<>(kinds.get(random.nextInt(kinds.size())));
    for (String option :
        List.of(VECTORS, PARTITIONED, "commit.max-retries=0", "target-file-size=3kb")) {
      if (random.nextInt(5) < 2) {
        options.add(option);
      }
    }
    return new PaimonModel(warehouse, random, options);
  }

  /** Paimon's own writer would shred integers as decimals, so this one doesn't shred. */
  FileStoreTable table(String branch) {
    return FileStoreTableFactory.create(
        LocalFileIO.create(),
        Options.fromMap(
            Map.of(
                "path", folder().toString(),
                "branch", branch,
                "varve.enabled", "false",
                "variant.inferShreddingSchema", "false",
                "write-buffer-size", "1 mb")));
  }

  @Override
  List<String> files(String branch) {
    return table(branch).newSnapshotReader().read().dataSplits().stream()
        .flatMap(
            split -> split.dataFiles().stream().map(it -> split.bucketPath() + "/" + it.fileName()))
        .toList();
  }

  private boolean hasKeys() {
    return !table(MAIN).primaryKeys().isEmpty();
  }

  private boolean hasBuckets() {
    return table(MAIN).bucketMode() != BucketMode.BUCKET_UNAWARE;
  }

  @Override
  boolean needsStoppedWriters() {
    return hasBuckets() && table(MAIN).coreOptions().deletionVectorsEnabled();
  }

  @Override
  boolean canSort() {
    return !hasBuckets();
  }

  @Override
  void assertOrder(List<StockTables.Row> before, List<StockTables.Row> after) {
    if (hasBuckets() && !hasKeys()) {
      Set<String> kept =
          after.stream().map(it -> it.values().get("id")).collect(Collectors.toSet());
      assertThat(byBucket(after, kept)).as("each bucket's order").isEqualTo(byBucket(before, kept));
    }
  }

  private Map<String, List<String>> byBucket(List<StockTables.Row> rows, Set<String> kept) {
    return rows.stream()
        .filter(row -> kept.contains(row.values().get("id")))
        .filter(row -> !touched.contains(Long.valueOf(row.values().get("id"))))
        .collect(
            Collectors.groupingBy(
                StockTables.Row::place,
                Collectors.mapping(row -> row.values().get("id"), Collectors.toList())));
  }

  @Override
  Path folder() {
    return warehouse.resolve("db.db/t");
  }

  @Override
  String catalog() {
    return String.join(
        "\n",
        "warehouse=held://" + warehouse,
        "hadoop.fs.held.impl=" + HeldDisk.class.getName(),
        "hadoop.fs.held.impl.disable.cache=true",
        "hadoop." + HeldDisk.WATCHED + "=true");
  }

  @Override
  Object state() {
    return branches.keySet().stream()
        .map(this::table)
        .map(it -> List.of(it.schema().id(), it.snapshotManager().latestSnapshotId()))
        .toList();
  }

  @Override
  void createBranch() {
    table(MAIN).createTag("start");
    table(MAIN).createBranch(BRANCH, "start");
    branches.put(BRANCH, new TreeMap<>(branches.get(MAIN)));
  }

  void alter(String branch, SchemaChange change) throws Exception {
    history.add(change.getClass().getSimpleName() + " on " + branch);
    table(branch).schemaManager().commitChanges(change);
  }

  static SchemaChange defaultOfC() {
    return SchemaChange.updateColumnDefaultValue(new String[] {"c"}, "" + C_DEFAULT);
  }

  @Override
  Change anyChange(String branch) throws Exception {
    return switch (random.nextInt(9)) {
      case 0, 1 -> append(branch, newEvents());
      case 2, 3, 4 -> delete(branch, someIds(branch));
      case 5 -> append(branch, hasKeys() ? someUpdates(branch) : newEvents());
      case 6 -> hasBuckets() ? compact(branch) : append(branch, newEvents());
      case 7 -> () -> alter(branch, defaultOfC());
      default ->
          () ->
              alter(
                  branch,
                  table(branch).rowType().containsField("extra")
                      ? SchemaChange.updateColumnType("extra", DataTypes.BIGINT())
                      : SchemaChange.addColumn("extra", DataTypes.INT()));
    };
  }

  @Override
  Change append(String branch, List<Event> events) throws Exception {
    FileStoreTable table = table(branch);
    return change(
        "write",
        branch,
        Set.of(),
        stored(table, events),
        commit(table, write(table, events, RowKind.INSERT)));
  }

  private Change compact(String branch) throws Exception {
    FileStoreTable table = table(branch);
    try (IOManager disk = IOManager.create(warehouse.toString());
        BatchTableWrite write = table.newBatchWriteBuilder().newWrite()) {
      write.withIOManager(disk);
      for (var bucket : table.newSnapshotReader().bucketEntries()) {
        write.compact(bucket.partition(), bucket.bucket(), /* fullCompaction= */ true);
      }
      Change commit = commit(table, write.prepareCommit());
      return change(
          "compaction",
          branch,
          Set.of(),
          List.of(),
          hasKeys() ? commit : notingMovedRows(table, commit));
    }
  }

  /** Paimon's full compaction takes a bucket's files in a heap's order, and so may move rows. */
  private Change notingMovedRows(FileStoreTable table, Change compaction) {
    return () -> {
      Map<String, List<Long>> before = idsByBucket(table);
      compaction.commit();
      idsByBucket(table)
          .forEach(
              (bucket, after) -> {
                if (!after.equals(before.get(bucket))) {
                  touched.addAll(after);
                }
              });
    };
  }

  private static Map<String, List<Long>> idsByBucket(FileStoreTable table) throws IOException {
    Map<String, List<Long>> ids = new HashMap<>();
    for (DataSplit split : table.newSnapshotReader().read().dataSplits()) {
      List<Long> own = ids.computeIfAbsent(split.bucketPath(), unused -> new ArrayList<>());
      table.newRead().createReader(split).forEachRemaining(row -> own.add(row.getLong(0)));
    }
    return ids;
  }

  @Override
  Change delete(String branch, Set<Long> ids) throws Exception {
    FileStoreTable table = table(branch);
    Map<Long, Event> rows = branches.get(branch);
    if (hasKeys()) {
      List<Event> deleted = ids.stream().sorted().map(rows::get).toList();
      return change(
          "delete", branch, ids, List.of(), commit(table, write(table, deleted, RowKind.DELETE)));
    }
    boolean hasVectors = table.coreOptions().deletionVectorsEnabled();
    IndexFileHandler indexes = table.store().newIndexFileHandler();
    var snapshot = table.snapshotManager().latestSnapshot();
    Map<String, BaseAppendDeleteFileMaintainer> vectors = new HashMap<>();
    List<CommitMessage> messages = new ArrayList<>();
    List<Event> kept = new ArrayList<>();
    for (DataSplit split : table.newSnapshotReader().read().dataSplits()) {
      for (DataFileMeta file : split.dataFiles()) {
        List<Long> stored = ids(table, split, file);
        DeletionVector deleted = new BitmapDeletionVector();
        stored.stream().filter(ids::contains).forEach(id -> deleted.delete(stored.indexOf(id)));
        if (!deleted.isEmpty() && hasVectors) {
          vectors
              .computeIfAbsent(
                  split.bucketPath(),
                  unused ->
                      hasBuckets()
                          ? BaseAppendDeleteFileMaintainer.forBucketedAppend(
                              indexes, snapshot, split.partition(), split.bucket())
                          : BaseAppendDeleteFileMaintainer.forUnawareAppend(
                              indexes, snapshot, split.partition()))
              .notifyNewDeletionVector(file.fileName(), deleted);
        } else if (!deleted.isEmpty()) {
          stored.stream().filter(id -> !ids.contains(id)).map(rows::get).forEach(kept::add);
          messages.add(
              new CommitMessageImpl(
                  split.partition(),
                  split.bucket(),
                  split.totalBuckets(),
                  new DataIncrement(List.of(), List.of(file), List.of()),
                  CompactIncrement.emptyIncrement()));
        }
      }
    }
    vectors.values().forEach(maintainer -> messages.add(message(maintainer)));
    kept.sort(Comparator.comparingLong(Event::id));
    messages.addAll(write(table, kept, RowKind.INSERT));
    return change("delete", branch, ids, stored(table, kept), commit(table, messages));
  }

  private static CommitMessage message(BaseAppendDeleteFileMaintainer vectors) {
    List<IndexFileMeta> added = new ArrayList<>();
    List<IndexFileMeta> removed = new ArrayList<>();
    vectors
        .persist()
        .forEach(it -> (it.kind() == FileKind.ADD ? added : removed).add(it.indexFile()));
    return new CommitMessageImpl(
        vectors.getPartition(),
        vectors.getBucket(),
        null,
        new DataIncrement(List.of(), List.of(), List.of(), added, removed),
        CompactIncrement.emptyIncrement());
  }

  /** By their positions, with those that a vector has deleted. */
  private static List<Long> ids(FileStoreTable table, DataSplit split, DataFileMeta file)
      throws IOException {
    var read = ((AppendOnlyFileStore) table.store()).newRead();
    read.withReadType(table.rowType().project("id"));
    List<Long> ids = new ArrayList<>();
    read.createReader(split.partition(), split.bucket(), List.of(file), (List<DeletionFile>) null)
        .forEachRemaining(row -> ids.add(row.getLong(0)));
    return ids;
  }

  /** As Paimon's writer stores them, with its default in place of a null. */
  private static List<Event> stored(FileStoreTable table, List<Event> events) {
    boolean hasDefault = table.rowType().getField("c").defaultValue() != null;
    return events.stream()
        .map(it -> table.rowType().containsField("extra") ? it : it.withExtra(null))
        .map(it -> hasDefault && it.c() == null ? it.withC(C_DEFAULT) : it)
        .toList();
  }

  /** It compacts only where rows would otherwise stay unseen, so a commit is all or nothing. */
  private List<CommitMessage> write(FileStoreTable table, List<Event> events, RowKind kind)
      throws Exception {
    boolean compacts = hasKeys() && table.coreOptions().deletionVectorsEnabled();
    try (IOManager disk = IOManager.create(warehouse.toString());
        BatchTableWrite write =
            table.copy(Map.of("write-only", "" + !compacts)).newBatchWriteBuilder().newWrite()) {
      write.withIOManager(disk);
      for (Event event : events) {
        GenericRow row = row(table, event, kind);
        if (table.bucketMode() == BucketMode.HASH_DYNAMIC) {
          write.write(row, (int) (event.id() % 2));
        } else {
          write.write(row);
        }
      }
      return write.prepareCommit();
    }
  }

  private static GenericRow row(FileStoreTable table, Event event, RowKind kind) {
    GenericRow row = new GenericRow(kind, table.rowType().getFieldCount());
    row.setField(0, event.id());
    row.setField(1, event.p());
    row.setField(2, event.c());
    if (event.times() != null) {
      row.setField(
          3,
          new GenericArray(
              event.times().stream()
                  .map(time -> time == null ? null : Timestamp.fromEpochMillis(time.toEpochMilli()))
                  .toArray()));
    }
    row.setField(4, event.v() == null ? null : GenericVariant.fromJson(event.v()));
    if (row.getFieldCount() > 5 && event.extra() != null) {
      boolean isWide = table.rowType().getTypeAt(5).equals(DataTypes.BIGINT());
      row.setField(5, isWide ? (Object) event.extra().longValue() : (Object) event.extra());
    }
    return row;
  }

  private static Change commit(FileStoreTable table, List<CommitMessage> messages) {
    return () -> {
      try (BatchTableCommit commit = table.newBatchWriteBuilder().newCommit()) {
        commit.commit(messages);
      }
    };
  }
}
