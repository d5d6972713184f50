package io.varve.paimon.internal.write;

import io.varve.WrittenFile;
import io.varve.internal.batch.NativeBatch;
import io.varve.internal.host.Unchecked;
import io.varve.internal.model.Input;
import io.varve.internal.write.Copied;
import io.varve.internal.write.Copy;
import io.varve.internal.write.HostParser;
import io.varve.internal.write.References;
import io.varve.internal.write.WriteSpec;
import io.varve.paimon.internal.format.ArrowBundle;
import io.varve.paimon.internal.format.CopyBundle;
import io.varve.paimon.internal.format.NativeBundle;
import io.varve.paimon.internal.format.NativeFormat;
import io.varve.paimon.internal.format.RowCursor;
import io.varve.paimon.internal.write.Destinations.Destination;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.paimon.CoreOptions;
import org.apache.paimon.schema.TableSchema;
import org.apache.paimon.table.BucketMode;
import org.apache.paimon.table.FileStoreTable;
import org.apache.paimon.table.sink.TableWrite;
import org.apache.paimon.utils.IntArrayList;

/**
 * Passes an engine's batches through the writer that the engine's connector has opened for an
 * append table. Their Variants may be JSON text, or still be in another file.
 */
public final class BundleWriter {
  private final Destinations destinations;
  private final WholeRows wholeRows;
  private final long targetBytes;
  private final NativeBundle.Sender sender;
  private final Set<Destination> open = new HashSet<>();
  private final List<WrittenFile> files = new ArrayList<>();
  private Copied copied = Copied.NOTHING;
  // The last batch that Paimon has asked to see as rows, and those rows.
  private NativeBatch converted;
  private RowCursor cursor;

  /** {@code json} has the positions of the columns that arrive as text, for {@code parser}. */
  public BundleWriter(TableSchema schema, TableWrite write, Set<Integer> json, HostParser parser) {
    destinations = new Destinations(schema, write);
    wholeRows = new WholeRows(schema, json, parser);
    targetBytes = new CoreOptions(schema.options()).targetFileSize(false);
    sender =
        new NativeBundle.Sender() {
          @Override
          public void configure(WriteSpec spec) {
            // Stock too stores an unshredded Variant without looking into it.
            spec.trustVariants = true;
            json.forEach(field -> spec.inputs.put(schema.fields().get(field).name(), Input.JSON));
            spec.parseWith(parser);
          }

          @Override
          public void finished(WrittenFile file) {
            files.add(file);
          }
        };
  }

  /** Whether a table's files are native, and Paimon's writer has no need to see each row. */
  public static boolean suits(FileStoreTable table) {
    CoreOptions options = table.coreOptions();
    return Destinations.takeBundles(table.schema())
        && Set.of(BucketMode.BUCKET_UNAWARE, BucketMode.HASH_FIXED).contains(table.bucketMode())
        && options.indexColumnsOptions().isEmpty()
        && !options.useWriteBufferForAppend()
        && !options.dataEvolutionEnabled()
        && options.rowkindField().isEmpty()
        && options.fullCompactionDeltaCommits() == null
        && NativeFormat.writes(table.rowType(), options);
  }

  /** {@code buckets} has each row's bucket, or is null if Paimon is to compute them. */
  public void write(NativeBatch batch, int[] buckets, References references) throws IOException {
    try {
      for (Map.Entry<Destination, IntArrayList> rows : destinations.of(batch, buckets).entrySet()) {
        open.add(rows.getKey());
        references.write(batch, rows.getValue().toArray(), new Files(rows.getKey()));
      }
    } finally {
      converted = null;
      cursor = null;
    }
  }

  public int openFiles() {
    return open.size();
  }

  public List<WrittenFile> writtenFiles() {
    return files;
  }

  public Copied copied() {
    return copied;
  }

  /** Paimon asks for rows once it has so many partitions open that it buffers them. */
  private RowCursor asRows(NativeBatch batch) {
    if (!batch.equals(converted)) {
      cursor = wholeRows.of(batch);
      converted = batch;
    }
    return cursor;
  }

  private final class Files implements References.Target {
    private final Destination to;

    Files(Destination to) {
      this.to = to;
    }

    @Override
    public void write(NativeBatch batch, int[] rows) throws IOException {
      try {
        destinations.write(
            to, batch, rows, part -> new ArrowBundle(batch, part, () -> asRows(batch), sender));
      } catch (Exception e) {
        throw Unchecked.rethrow(e);
      }
    }

    @Override
    public int copy(Copy rows) throws IOException {
      CopyBundle bundle = new CopyBundle(rows, targetBytes, sender);
      try {
        destinations.write(to, bundle);
        if (bundle.copied().rows() > 0) {
          destinations.write(to, bundle.count());
        }
      } catch (Exception e) {
        throw Unchecked.rethrow(e);
      }
      copied = copied.plus(bundle.copied());
      return (int) bundle.copied().rows();
    }
  }
}
