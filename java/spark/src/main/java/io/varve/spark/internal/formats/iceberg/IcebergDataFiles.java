package io.varve.spark.internal.formats.iceberg;

import io.varve.iceberg.internal.read.IcebergTasks;
import io.varve.internal.host.Settings;
import io.varve.internal.write.ReferencedFile;
import io.varve.spark.internal.scan.ReferableFiles;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.iceberg.DataFile;
import org.apache.iceberg.FileFormat;
import org.apache.iceberg.FileScanTask;
import org.apache.iceberg.MetadataColumns;
import org.apache.iceberg.Schema;
import org.apache.iceberg.Table;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.data.BaseDeleteLoader;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.formats.ReadBuilder;
import org.apache.iceberg.io.CloseableIterator;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.mapping.NameMappingParser;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.connector.read.InputPartition;
import org.apache.spark.sql.connector.read.PartitionReader;
import org.apache.spark.sql.connector.read.Scan;

/** The files that Iceberg's scan plans, for a writer that reads their Variants. */
record IcebergDataFiles(Scan scan, Schema variants) implements ReferableFiles {
  private Stream<FileScanTask> tasks() {
    return IcebergMembers.taskGroups(scan)
        .flatMap(group -> group.tasks().stream())
        .map(IcebergSource::asFile);
  }

  @Override
  public boolean havePartitioningOfTable() {
    int current = IcebergMembers.table(scan).spec().specId();
    return tasks().allMatch(task -> task.file().specId() == current);
  }

  @Override
  public Stream<DataFile> planned() {
    return tasks()
        .map(FileScanTask::file)
        .map(file -> new DataFile(file.location(), file.fileSizeInBytes(), file.recordCount()));
  }

  @Override
  public Opener opener(InputPartition partition) {
    return new Files(partition, variants);
  }

  /** The partition has the table, and the credentials that the scan was given. */
  private record Files(InputPartition partition, Schema variants) implements Opener {
    @Override
    public ReferencedFile open(String location, long length) {
      FileIO io = IcebergMembers.io(partition);
      Table table = IcebergMembers.table(partition);
      return new IcebergTasks(table, io, variants, null, new BaseDeleteLoader(io::newInputFile))
          .referenced(location, length);
    }

    @Override
    public PartitionReader<InternalRow> openStock(
        String location, long length, List<String> columns) {
      ReadBuilder<InternalRow, ?> builder =
          FormatModelRegistry.readBuilder(
              FileFormat.PARQUET,
              InternalRow.class,
              IcebergMembers.io(partition).newInputFile(location, length));
      Map<String, String> properties = IcebergMembers.table(partition).properties();
      Optional.ofNullable(properties.get(TableProperties.DEFAULT_NAME_MAPPING))
          .map(NameMappingParser::fromJson)
          .ifPresent(builder::withNameMapping);
      Schema projection =
          new Schema(
              Stream.concat(
                      columns.stream().map(variants.asStruct()::field),
                      Stream.of(MetadataColumns.ROW_POSITION))
                  .toList());
      CloseableIterator<InternalRow> rows =
          builder.set(Settings.ENABLED, "false").project(projection).build().iterator();
      return new PartitionReader<>() {
        private InternalRow row;

        @Override
        public boolean next() {
          row = rows.hasNext() ? rows.next() : null;
          return row != null;
        }

        @Override
        public InternalRow get() {
          return row;
        }

        @Override
        public void close() throws IOException {
          rows.close();
        }
      };
    }
  }
}
