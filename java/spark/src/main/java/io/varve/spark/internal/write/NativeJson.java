package io.varve.spark.internal.write;

import io.varve.internal.host.Notices;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Shim;
import io.varve.spark.internal.host.Tasks;
import io.varve.spark.internal.scan.NativeTypes;
import io.varve.spark.internal.scan.VarveLeftToStockExec;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.apache.hadoop.conf.Configuration;
import org.apache.hadoop.fs.FileStatus;
import org.apache.hadoop.fs.Path;
import org.apache.hadoop.io.Text;
import org.apache.hadoop.mapreduce.Job;
import org.apache.spark.broadcast.Broadcast;
import org.apache.spark.sql.SparkSession;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.expressions.BoundReference;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GenericInternalRow;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.execution.FileSourceScanExec;
import org.apache.spark.sql.execution.SparkPlan;
import org.apache.spark.sql.execution.datasources.FileFormat;
import org.apache.spark.sql.execution.datasources.HadoopFileLinesReader;
import org.apache.spark.sql.execution.datasources.HadoopFsRelation;
import org.apache.spark.sql.execution.datasources.LogicalRelation;
import org.apache.spark.sql.execution.datasources.OutputWriterFactory;
import org.apache.spark.sql.execution.datasources.PartitionedFile;
import org.apache.spark.sql.execution.datasources.json.JsonFileFormat;
import org.apache.spark.sql.sources.Filter;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import org.apache.spark.util.SerializableConfiguration;
import scala.Function1;
import scala.Option;
import scala.collection.Iterator;
import scala.collection.immutable.Map;
import scala.collection.immutable.Seq;
import scala.reflect.ClassTag;

/**
 * The native format for one scan of JSON Lines into a single Variant column.
 *
 * @param givesText whether the column is a string that has each line, for a writer to parse
 */
public record NativeJson(FileFormat stock, boolean givesText) implements FileFormat {
  /** Newer versions of Spark read the files inside these archives, so they are left to Spark. */
  private static final Pattern ARCHIVE = Pattern.compile("(?i).*\\.(tar|tgz|tar\\.gz|zip|7z)");

  /** Whether a scan has Spark's own JSON format, and returns a Variant. */
  static boolean readsVariants(FileSourceScanExec scan) {
    return scan.relation().fileFormat().getClass() == JsonFileFormat.class
        && NativeTypes.hasVariant(scan.requiredSchema());
  }

  /** Gives a scan of JSON files the native format if it has {@code singleVariantColumn}. */
  static SparkPlan claim(FileSourceScanExec scan) {
    FileFormat format = scan.relation().fileFormat();
    JSONOptions options = parser(scan).options();
    List<String> read = new ArrayList<>(List.of(scan.requiredSchema().fieldNames()));
    read.remove(options.columnNameOfCorruptRecord());
    if (read.size() != 1 || !options.singleVariantColumn().contains(read.get(0))) {
      return scan;
    }
    Optional<String> obstacle = JsonOptions.obstacle(scan.relation().options());
    obstacle.ifPresent(NativeJson::leaveToStock);
    return obstacle.isPresent()
        ? new VarveLeftToStockExec(obstacle.get(), scan)
        : Shim.withFormat(scan, new NativeJson(format, false));
  }

  /**
   * Logs the fallback. It is not an error under {@code varve.strict}, since jobs with such options
   * must keep running there.
   */
  private static void leaveToStock(String reason) {
    Notices.warn("Varve leaves this to stock: " + reason);
  }

  /** Returns Spark's parser of a relation's lines, if a writer can parse them in its place. */
  static Optional<JsonLineParser> lineParser(LogicalRelation relation) {
    if (!(relation.relation() instanceof HadoopFsRelation files)
        || files.fileFormat().getClass() != JsonFileFormat.class
        || files.dataSchema().size() != 1
        || JsonOptions.obstacle(files.options()).isPresent()
        || Stream.of(files.inputFiles()).anyMatch(ARCHIVE.asMatchPredicate())) {
      return Optional.empty();
    }
    return Optional.of(new JsonLineParser(files.options(), files.dataSchema()))
        .filter(
            parser ->
                parser.options().singleVariantColumn().contains(files.dataSchema().fieldNames()[0]))
        .filter(JsonLineParser::givesEveryRow);
  }

  private static JsonLineParser parser(FileSourceScanExec scan) {
    return new JsonLineParser(scan.relation().options(), scan.requiredSchema());
  }

  @Override
  public Function1<PartitionedFile, Iterator<InternalRow>> buildReader(
      SparkSession session,
      StructType dataSchema,
      StructType partitionSchema,
      StructType requiredSchema,
      Seq<Filter> filters,
      Map<String, String> options,
      Configuration hadoop) {
    StructType parsed =
        givesText
            ? new StructType().add(requiredSchema.fieldNames()[0], DataTypes.VariantType)
            : requiredSchema;
    JsonLineParser parser = new JsonLineParser(options, parsed);
    return new Reader(
        stock.buildReader(
            session,
            givesText ? parsed : dataSchema,
            partitionSchema,
            parsed,
            filters,
            options,
            hadoop),
        parser,
        requiredSchema.size(),
        requiredSchema.fieldIndex(parser.options().singleVariantColumn().get()),
        givesText,
        session
            .sparkContext()
            .broadcast(
                new SerializableConfiguration(hadoop),
                ClassTag.apply(SerializableConfiguration.class)));
  }

  private record Reader(
      Function1<PartitionedFile, Iterator<InternalRow>> stock,
      JsonLineParser parser,
      int columns,
      int variantColumn,
      boolean givesText,
      Broadcast<SerializableConfiguration> hadoop)
      implements Function1<PartitionedFile, Iterator<InternalRow>>, Serializable {
    @Override
    public Iterator<InternalRow> apply(PartitionedFile file) {
      if (ARCHIVE.matcher(file.toPath().getName()).matches()) {
        leaveToStock("a JSON file is an archive");
        return stock.apply(file);
      }
      HadoopFileLinesReader lines =
          new HadoopFileLinesReader(
              file, parser.options().lineSeparatorInRead(), hadoop.value().value());
      Tasks.closeAtEnd(lines);
      return givesText ? lines.filter(this::givesRow).map(Reader::asText) : parsed(lines);
    }

    /**
     * Whether Spark would return a row for a line. A line that doesn't start with a brace or a
     * bracket may be blank or a comment, so Spark's parser decides.
     */
    private boolean givesRow(Text line) {
      return (line.getLength() > 0 && (line.getBytes()[0] == '{' || line.getBytes()[0] == '['))
          || parser.rows(line.copyBytes()).hasNext();
    }

    private static InternalRow asText(Text line) {
      return new GenericInternalRow(
          new Object[] {UTF8String.fromBytes(line.getBytes(), 0, line.getLength())});
    }

    private Iterator<InternalRow> parsed(Iterator<Text> lines) {
      Expression text = new BoundReference(0, DataTypes.StringType, false);
      Iterator<InternalRow> texts = lines.map(Reader::asText);
      ParsingIterator.Plan plan =
          new ParsingIterator.Plan(Scala.seq(List.of(text)), List.of(false), Scala.seq(List.of()));
      return ParsingIterator.of(texts, plan, isParsed -> {})
          .flatMap(
              result ->
                  result.isNullAt(0)
                      ? parser.rows(result.getUTF8String(1).getBytes())
                      : row(result.getVariant(0)));
    }

    private Iterator<InternalRow> row(VariantVal variant) {
      InternalRow row = new GenericInternalRow(columns);
      row.update(variantColumn, variant);
      return Iterator.single(row);
    }
  }

  @Override
  public boolean isSplitable(SparkSession session, Map<String, String> options, Path path) {
    return stock.isSplitable(session, options, path);
  }

  @Override
  public Option<StructType> inferSchema(
      SparkSession session, Map<String, String> options, Seq<FileStatus> files) {
    return stock.inferSchema(session, options, files);
  }

  @Override
  public OutputWriterFactory prepareWrite(
      SparkSession session, Job job, Map<String, String> options, StructType schema) {
    return stock.prepareWrite(session, job, options, schema);
  }

  /** For EXPLAIN. */
  @Override
  public String toString() {
    return "Varve(" + (givesText ? "parsed in the writer" : "parsed natively") + ") " + stock;
  }
}
