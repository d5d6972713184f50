package io.varve.spark.internal.scan;

import io.varve.VarveException;
import io.varve.internal.BatchTask;
import io.varve.internal.Column;
import io.varve.internal.FileLayout;
import io.varve.internal.FileTask;
import io.varve.internal.ScanTask;
import io.varve.internal.Settings;
import io.varve.internal.Source;
import io.varve.spark.internal.Scala;
import java.io.IOException;
import java.io.Serializable;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.apache.hadoop.conf.Configuration;
import org.apache.spark.api.java.JavaSparkContext;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.util.RebaseDateTime;
import org.apache.spark.sql.execution.datasources.DataSourceUtils;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.parquet.ParquetFileFormat;
import org.apache.spark.sql.execution.datasources.parquet.ParquetOptions;
import org.apache.spark.sql.internal.LegacyBehaviorPolicy;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;

/**
 * Decides for each plain Parquet file how it is read: natively, or by Spark's reader with the paths
 * and filter then taken natively from its rows.
 *
 * @param stored the columns to read
 */
record ParquetPieces(
    StructType stored,
    StructType partitionSchema,
    Function1<PartitionedFile, scala.collection.Iterator<InternalRow>> stockReader,
    Broadcast<SerializableConfiguration> hadoop,
    Rules rules)
    implements Serializable {
  static final String ROW_INDEX = ParquetFileFormat.ROW_INDEX_TEMPORARY_COLUMN_NAME();

  /** The session's settings that change what a file's values mean. */
  record Rules(boolean caseSensitive, String dateRebase, String int96Rebase, boolean int96Shifted)
      implements Serializable {}

  static ParquetPieces of(
      SparkSession session,
      StructType stored,
      StructType partitionSchema,
      scala.collection.immutable.Map<String, String> options,
      Configuration hadoop) {
    SQLConf conf = session.sessionState().conf();
    ParquetOptions parquet = new ParquetOptions(options, conf);

    return new ParquetPieces(
        stored,
        partitionSchema,
        new ParquetFileFormat()
            .buildReaderWithPartitionValues(
                session,
                stored,
                partitionSchema,
                stored,
                Scala.seq(List.of()),
                Scala.with(options, FileFormat.OPTION_RETURNING_BATCH(), "false"),
                hadoop),
        JavaSparkContext.fromSparkContext(session.sparkContext())
            .broadcast(new SerializableConfiguration(hadoop)),
        new Rules(
            conf.caseSensitiveAnalysis(),
            parquet.datetimeRebaseModeInRead(),
            parquet.int96RebaseModeInRead(),
            conf.isParquetINT96TimestampConversion()));
  }

  Piece of(PartitionedFile file) throws IOException {
    Map<String, Piece.Supplied> supplied = new HashMap<>();
    StructField[] partitions = partitionSchema.fields();
    for (int i = 0; i < partitions.length; i++) {
      Object value = file.partitionValues().get(i, partitions[i].dataType());
      supplied.put(partitions[i].name(), new Piece.Constant(value));
    }
    List<Column> wanted = ParquetColumns.of(stored);
    try {
      ScanTask task = nativeTask(file, wanted);
      supplied.put(ROW_INDEX, new Piece.Position());
      return new Piece(task, supplied);
    } catch (LeftToStock reason) {
      Settings.fallBack(reason.getMessage(), Map.of());
      return new Piece(
          new BatchTask(request -> new StockRows(stockReader.apply(file), stored), wanted),
          supplied);
    }
  }

  private ScanTask nativeTask(PartitionedFile file, List<Column> wanted)
      throws IOException, LeftToStock {
    Source.Opener opener = () -> HadoopInput.open(file, () -> hadoop.value().value());
    FileLayout layout;
    try {
      layout = FileLayout.read(opener);
    } catch (VarveException e) {
      // Spark reports a damaged file in its own words, and can read an encrypted one.
      throw new LeftToStock(e.getMessage());
    }
    LeftToStock.unless(layout.hasKnownCodecs(), "a file is compressed with Brotli or LZO");
    Function1<String, String> footer = layout.footer()::get;
    LeftToStock.unless(
        !rules.int96Shifted()
            && isCorrected(DataSourceUtils.datetimeRebaseSpec(footer, rules.dateRebase()))
            && isCorrected(DataSourceUtils.int96RebaseSpec(footer, rules.int96Rebase())),
        "a file's dates or timestamps may need Spark's legacy conversions");
    return FileTask.of(opener)
        .withColumns(ParquetColumns.match(wanted, layout.columns(), rules.caseSensitive()))
        .withSplit(file.start(), file.length());
  }

  private static boolean isCorrected(RebaseDateTime.RebaseSpec rebase) {
    return rebase.mode().equals(LegacyBehaviorPolicy.CORRECTED());
  }
}
