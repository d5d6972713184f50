package io.varve.spark.internal.write;

import io.varve.internal.write.HostParser;
import io.varve.spark.internal.host.Scala;
import java.util.List;
import org.apache.hadoop.io.Text;
import org.apache.spark.sql.catalyst.InternalRow;
import org.apache.spark.sql.catalyst.json.CreateJacksonParser;
import org.apache.spark.sql.catalyst.json.JSONOptions;
import org.apache.spark.sql.catalyst.json.JSONOptionsInRead;
import org.apache.spark.sql.catalyst.json.JacksonParser;
import org.apache.spark.sql.catalyst.util.FailureSafeParser;
import org.apache.spark.sql.catalyst.util.PermissiveMode$;
import org.apache.spark.sql.internal.SQLConf;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;
import scala.collection.Iterator;

/** Spark's own parser of one line of a JSON file, with the reader's options and its mode. */
final class JsonLineParser implements HostParser {
  private static final long serialVersionUID = 1L;

  private final JSONOptions options;
  private final StructType schema;
  private transient FailureSafeParser<Text> parser;

  /** {@code schema} has the Variant, and may have the column of corrupt records. */
  JsonLineParser(scala.collection.immutable.Map<String, String> options, StructType schema) {
    SQLConf settings = SQLConf.get();
    this.options =
        new JSONOptionsInRead(
            options, settings.sessionLocalTimeZone(), settings.columnNameOfCorruptRecord());
    this.schema = schema;
  }

  JSONOptions options() {
    return options;
  }

  /** Whether each line that starts like a JSON value gives one row, which has only the Variant. */
  boolean givesEveryRow() {
    return options.parseMode() == PermissiveMode$.MODULE$ && schema.size() == 1;
  }

  @Override
  public String toString() {
    return "JSON lines";
  }

  /** Parses a line into one row, or into none if Spark would drop it. */
  Iterator<InternalRow> rows(byte[] line) {
    if (parser == null) {
      StructType variant = new StructType().add(schema.apply(options.singleVariantColumn().get()));
      JacksonParser jackson = new JacksonParser(variant, options, true, Scala.seq(List.of()));
      parser =
          new FailureSafeParser<>(
              text ->
                  jackson.parse(
                      text, CreateJacksonParser::text, it -> UTF8String.fromBytes(it.copyBytes())),
              options.parseMode(),
              schema,
              options.columnNameOfCorruptRecord());
    }
    return parser.parse(new Text(line));
  }

  @Override
  public Parsed parse(byte[] text) {
    InternalRow row = rows(text).next();
    VariantVal variant = row.isNullAt(0) ? null : row.getVariant(0);
    return variant == null ? null : new Parsed(variant.getMetadata(), variant.getValue());
  }
}
