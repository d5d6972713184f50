package io.varve.iceberg.internal.read;

import io.varve.internal.host.Settings;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.data.GenericDataUtil;
import org.apache.iceberg.data.Record;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterable;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.NameMapping;
import org.apache.iceberg.types.TypeUtil;
import org.apache.iceberg.util.PartitionUtil;

/** Reads a task's file, in any format, through Iceberg's own registry. Deletes are not applied. */
record StockRecords(FileIO io, NameMapping mapping) {
  /** Reads records that have the projection's columns, followed by their position in the file. */
  CloseableIterable<Record> withPositions(FileScanTask task, Schema projection) {
    ReadBuilder<Record, ?> builder =
        FormatModelRegistry.readBuilder(
            task.file().format(), Record.class, io.newInputFile(task.file()));
    if (mapping != null) {
      builder.withNameMapping(mapping);
    }
    return builder
        .set(Settings.ENABLED, "false")
        .project(withPosition(projection))
        .idToConstant(PartitionUtil.constantsMap(task, GenericDataUtil::internalToGeneric))
        .split(task.start(), task.length())
        .reuseContainers()
        .build();
  }

  static Schema withPosition(Schema projection) {
    return TypeUtil.join(projection, new Schema(MetadataColumns.ROW_POSITION));
  }
}
