package io.varve.paimon;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.paimon.data.InternalArray;
import org.apache.paimon.format.parquet.ParquetUtil;
import org.apache.paimon.fs.local.LocalFileIO;
import org.apache.paimon.io.DataFileMeta;
import org.apache.paimon.options.Options;
import org.apache.paimon.shade.org.apache.parquet.hadoop.ParquetFileReader;
import org.apache.paimon.shade.org.apache.parquet.hadoop.metadata.ColumnChunkMetaData;
import org.apache.paimon.shade.org.apache.parquet.hadoop.metadata.ParquetMetadata;
import org.apache.paimon.shade.org.apache.parquet.schema.MessageType;
import org.apache.paimon.stats.SimpleStats;
import org.apache.paimon.types.RowType;

/** What stock sees in footers and manifests, as text to compare. */
final class Footers {
  private Footers() {}

  /** A signed 32- or 64-bit integer means the same with or without its annotation. */
  static String schema(Path file) throws IOException {
    return read(file)
        .getFileMetaData()
        .getSchema()
        .toString()
        .replaceAll(" \\(INTEGER\\((32|64),true\\)\\)| \\(MAP_KEY_VALUE\\)", "");
  }

  /** Each leaf with its levels, whatever the order of shredded keys. */
  static Set<String> leaves(Path file) throws IOException {
    MessageType schema = read(file).getFileMetaData().getSchema();
    return schema.getColumns().stream()
        .map(
            leaf ->
                Arrays.toString(leaf.getPath())
                    + leaf.getPrimitiveType().getPrimitiveTypeName()
                    + leaf.getMaxDefinitionLevel()
                    + leaf.getMaxRepetitionLevel())
        .collect(Collectors.toCollection(TreeSet::new));
  }

  static List<ColumnChunkMetaData> chunks(Path file) throws IOException {
    return read(file).getBlocks().stream().flatMap(group -> group.getColumns().stream()).toList();
  }

  /** The statistics of each data file in the manifests. */
  static List<String> statistics(TestTable table) {
    RowType type = table.stock().rowType();
    List<String> files = new ArrayList<>();
    for (DataFileMeta file : table.dataFiles()) {
      RowType counted = file.valueStatsCols() == null ? type : type.project(file.valueStatsCols());
      SimpleStats stats = file.valueStats();
      files.add(
          String.join(
              "\n",
              counted.getFieldNames() + " " + file.rowCount(),
              TestRows.describe(stats.minValues(), counted),
              TestRows.describe(stats.maxValues(), counted),
              nullCounts(stats.nullCounts()),
              "keys " + file.keyStats().hashCode()));
    }
    return files;
  }

  private static String nullCounts(InternalArray counts) {
    return IntStream.range(0, counts.size())
        .mapToObj(i -> counts.isNullAt(i) ? "unknown" : Long.toString(counts.getLong(i)))
        .collect(Collectors.joining(" "));
  }

  private static ParquetMetadata read(Path file) throws IOException {
    try (ParquetFileReader reader =
        ParquetUtil.getParquetReader(
            LocalFileIO.create(),
            new org.apache.paimon.fs.Path(file.toUri()),
            Files.size(file),
            new Options())) {
      return reader.getFooter();
    }
  }
}
