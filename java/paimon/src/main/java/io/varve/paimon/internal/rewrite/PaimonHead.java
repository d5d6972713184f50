package io.varve.paimon.internal.rewrite;

import static java.util.stream.Collectors.groupingBy;
import static org.apache.paimon.deletionvectors.DeletionVectorsIndexFile.DELETION_VECTORS_INDEX;

import io.varve.internal.advice.StoredTable;
import io.varve.internal.advice.StoredTable.File;
import io.varve.internal.advice.StoredTable.Rewritten;
import io.varve.paimon.internal.rewrite.BranchSnapshot.Stored;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.data.BinaryRow;
import org.apache.paimon.deletionvectors.BucketedDvMaintainer;
import org.apache.paimon.deletionvectors.DeletionVector;
import org.apache.paimon.deletionvectors.append.AppendDeleteFileMaintainer;
import org.apache.paimon.deletionvectors.append.BaseAppendDeleteFileMaintainer;
import org.apache.paimon.index.IndexFileHandler;
import org.apache.paimon.index.IndexFileMeta;
import org.apache.paimon.io.CompactIncrement;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.io.DataIncrement;
import org.apache.paimon.manifest.FileKind;
import org.apache.paimon.manifest.IndexManifestEntry;
import org.apache.paimon.manifest.ManifestCommittable;
import org.apache.paimon.operation.FileStoreCommit;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.table.sink.CommitMessage;
import org.apache.paimon.table.sink.CommitMessageImpl;
import org.apache.paimon.table.source.DataSplit;
import org.apache.paimon.table.source.DeletionFile;

/** Commits the rewrites of the snapshot that was {@code read} on top of the {@code latest}. */
record PaimonHead(BranchSnapshot read, BranchSnapshot latest) implements StoredTable.Head {
  private record Bucket(BinaryRow partition, int bucket) {}

  @Override
  public long snapshotId() {
    return latest.id();
  }

  @Override
  public boolean hasCommit(String commitId, long firstTriedOn) {
    return LongStream.rangeClosed(firstTriedOn + 1, latest.id())
        .anyMatch(
            id -> latest.table().snapshotManager().snapshot(id).commitUser().equals(commitId));
  }

  @Override
  public boolean isUnchanged(File file) throws IOException {
    Stored then = read.files().get(file.name());
    Stored now = latest.files().get(file.name());
    return now != null
        && now.file().level() == then.file().level()
        && hasVectors(latest) == hasVectors(read)
        && deleteTheSame(then.deletions(), now.deletions());
  }

  private static boolean hasVectors(BranchSnapshot snapshot) {
    return snapshot.table().coreOptions().deletionVectorsEnabled();
  }

  /**
   * Whether two deletion vectors delete the same rows. Their locations can't tell, since data files
   * share an index file, and one file's vector moves when another's changes.
   */
  private boolean deleteTheSame(DeletionFile then, DeletionFile now) throws IOException {
    if (then == null || now == null || then.equals(now)) {
      return Objects.equals(then, now);
    }
    return (then.cardinality() == null || then.cardinality().equals(now.cardinality()))
        && Arrays.equals(positions(then), positions(now));
  }

  private long[] positions(DeletionFile vector) throws IOException {
    LongStream.Builder positions = LongStream.builder();
    DeletionVector.read(latest.table().fileIO(), vector).forEachDeletedPosition(positions);
    return positions.build().toArray();
  }

  @Override
  public Optional<RuntimeException> tryCommit(List<Rewritten> groups, String commitId) {
    // In strict mode, the commit fails if another has changed the files or vectors of its
    // partitions
    // since this snapshot. Paimon's own check for conflicts misses the vectors of a bucket.
    FileStoreTable table =
        BranchSnapshot.with(
            latest.table(),
            Map.of(
                CoreOptions.COMMIT_STRICT_MODE_ENABLED.key(),
                "true",
                CoreOptions.COMMIT_LAST_SAFE_SNAPSHOT.key(),
                Long.toString(latest.id())));
    IndexFileHandler indexes = table.store().newIndexFileHandler();
    Map<Bucket, List<IndexManifestEntry>> vectors =
        indexes.scan(latest.snapshot(), DELETION_VECTORS_INDEX).stream()
            .collect(groupingBy(entry -> new Bucket(entry.partition(), entry.bucket())));
    ManifestCommittable changes = new ManifestCommittable(BatchWriteBuilder.COMMIT_IDENTIFIER);
    groups.stream()
        .collect(groupingBy(PaimonHead::bucketOf, LinkedHashMap::new, Collectors.toList()))
        .forEach(
            (bucket, own) ->
                changes.addFileCommittable(
                    message(bucket, own, indexes, vectors.getOrDefault(bucket, List.of()))));
    // The table's own committer would go on to expire partitions and snapshots, and to create tags.
    try (FileStoreCommit commit = table.store().newCommit(commitId, table)) {
      commit.commit(changes, /* checkAppendFiles= */ false);
      return Optional.empty();
    } catch (RuntimeException e) {
      return Optional.of(e);
    }
  }

  private static Bucket bucketOf(Rewritten group) {
    DataSplit written = (DataSplit) group.written();
    return new Bucket(written.partition(), written.bucket());
  }

  /** A compaction of one bucket, which also removes the old files' deletion vectors. */
  private CommitMessage message(
      Bucket bucket,
      List<Rewritten> groups,
      IndexFileHandler indexes,
      List<IndexManifestEntry> index) {
    List<Stored> old =
        groups.stream()
            .flatMap(group -> group.old().stream())
            .map(file -> latest.files().get(file.name()))
            .toList();
    List<DataFileMeta> before = old.stream().map(Stored::file).toList();
    List<DataFileMeta> after =
        groups.stream()
            .flatMap(group -> ((DataSplit) group.written()).dataFiles().stream())
            .toList();
    List<IndexFileMeta> added = new ArrayList<>();
    List<IndexFileMeta> removed = new ArrayList<>();
    if (latest.table().bucketMode() == BucketMode.BUCKET_UNAWARE) {
      AppendDeleteFileMaintainer vectors =
          BaseAppendDeleteFileMaintainer.forUnawareAppend(indexes, bucket.partition(), index);
      before.forEach(file -> vectors.notifyRemovedDeletionVector(file.fileName()));
      vectors
          .persist()
          .forEach(
              entry -> (entry.kind() == FileKind.ADD ? added : removed).add(entry.indexFile()));
    } else if (old.stream().anyMatch(file -> file.deletions() != null)) {
      BucketedDvMaintainer vectors =
          BucketedDvMaintainer.factory(indexes)
              .create(
                  bucket.partition(),
                  bucket.bucket(),
                  index.stream().map(IndexManifestEntry::indexFile).toList());
      before.forEach(file -> vectors.removeDeletionVectorOf(file.fileName()));
      vectors.writeDeletionVectorsIndex().ifPresent(added::add);
    }
    return new CommitMessageImpl(
        bucket.partition(),
        bucket.bucket(),
        // A partition keeps its own number of buckets until it is rescaled.
        old.get(0).split().totalBuckets(),
        DataIncrement.emptyIncrement(),
        new CompactIncrement(before, after, List.of(), added, removed));
  }
}
