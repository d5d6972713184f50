package io.varve.iceberg;

import io.varve.Api;
import io.varve.Filter;
import io.varve.ReadRequest;
import io.varve.VariantReader;
import io.varve.VarveException;
import io.varve.iceberg.internal.read.BoundsFilter;
import io.varve.iceberg.internal.read.CachingDeleteLoader;
import io.varve.iceberg.internal.read.IcebergTasks;
import io.varve.iceberg.internal.read.PlanFilter;
import io.varve.iceberg.internal.read.ScanFilter;
import io.varve.iceberg.internal.types.Schemas;
import io.varve.iceberg.internal.types.TranslatedFilter;
import io.varve.internal.model.Form;
import io.varve.internal.scan.PreparedScan;
import io.varve.internal.scan.TaskReader;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Snapshot;
import org.apache.iceberg.SnapshotSummary;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableScan;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.types.Types.NestedField;
import org.apache.iceberg.util.PropertyUtil;

/** Reads a snapshot of an Iceberg table as Arrow batches, with its deletes applied. */
@Api
public final class IcebergReader {
  private static final Set<String> CONSTANT_METADATA =
      Set.of(MetadataColumns.FILE_PATH.name(), MetadataColumns.SPEC_ID.name());

  private IcebergReader() {}

  /** Reads the table's current snapshot. */
  public static VariantReader open(Table table, ReadRequest request, BufferAllocator allocator)
      throws IOException {
    return open(table.newScan(), request, allocator);
  }

  /**
   * Reads a scan's snapshot. The request sees the columns that the scan projects, and the rows that
   * pass the scan's filter.
   */
  public static VariantReader open(TableScan scan, ReadRequest request, BufferAllocator allocator)
      throws IOException {
    Table table = scan.table();
    Schema schema = scan.schema();

    checkSupported(schema, request);

    ScanFilter scanFilter = ScanFilter.of(scan);
    TranslatedFilter rows = TranslatedFilter.of(scanFilter.bound(), schema);
    IcebergTasks tasks =
        new IcebergTasks(
            table,
            table.io(),
            schema,
            rows.exact() ? null : scanFilter,
            new CachingDeleteLoader(table.io()));
    List<FileScanTask> files = plan(scan, request);
    TaskReader reader =
        TaskReader.open(
            tasks.columns(),
            files.stream().map(file -> tasks.of(file, List.of())).toList(),
            // The scan's filter is first, so that a strict cast sees only the rows that it keeps.
            request.withFilter(Filter.both(rows.filter(), request.filter())),
            allocator);
    reader.addSkippedFiles(Math.max(0, dataFiles(scan.snapshot()) - files.size()));
    return reader;
  }

  private static void checkSupported(Schema schema, ReadRequest request) {
    if (request.select() != null
        && request.select().stream().anyMatch(term -> term.spec().form() == Form.SHREDDED)) {
      throw new VarveException("A table's files can differ, so a Variant can't stay shredded");
    }
    for (NestedField column : schema.columns()) {
      if (MetadataColumns.isMetadataColumn(column.name())
          && !CONSTANT_METADATA.contains(column.name())) {
        throw new VarveException(
            "The metadata column " + column.name() + " can't be read as Arrow");
      }
    }
  }

  private static List<FileScanTask> plan(TableScan scan, ReadRequest request) throws IOException {
    BoundsFilter bounds = new BoundsFilter(request, scan.schema());
    TableScan narrowed = scan;
    if (request.filter() != null && request.pruning()) {
      narrowed = narrowed.filter(PlanFilter.of(request.filter(), unchangedFields(scan)));
    }
    if (!bounds.columns().isEmpty()) {
      narrowed = narrowed.includeColumnStats(bounds.columns());
    }
    List<FileScanTask> files = new ArrayList<>();
    try (PreparedScan prepared = new PreparedScan(request);
        CloseableIterable<FileScanTask> planned = narrowed.planFiles()) {
      for (FileScanTask task : planned) {
        if (bounds.mightMatch(prepared, task.file())) {
          files.add(task);
        }
      }
    }
    // Manifests are read in parallel. This makes the order that of the commits, on every run.
    files.sort(
        Comparator.comparing(
                (FileScanTask task) -> task.file().dataSequenceNumber(),
                Comparator.nullsFirst(Comparator.naturalOrder()))
            .thenComparing(task -> task.file().location()));
    return files;
  }

  /**
   * Returns the fields that have the same name in the scanned schema and in the table's current
   * one. Only they are safe to filter on, since Iceberg plans an older snapshot by binding some
   * filters to its schema and some to the table's.
   */
  private static Schema unchangedFields(TableScan scan) {
    Schema current = scan.table().schema();
    Schema scanned = scan.schema();
    Set<Integer> ids = new HashSet<>();
    scanned
        .idToName()
        .forEach(
            (id, name) -> {
              if (scanned.findType(id).isPrimitiveType()
                  && Schemas.isOnePerRow(scanned, id)
                  && name.equals(current.findColumnName(id))) {
                ids.add(id);
              }
            });
    return TypeUtil.select(scanned, ids);
  }

  private static long dataFiles(Snapshot snapshot) {
    return snapshot == null || snapshot.summary() == null
        ? 0
        : PropertyUtil.propertyAsLong(snapshot.summary(), SnapshotSummary.TOTAL_DATA_FILES_PROP, 0);
  }
}
