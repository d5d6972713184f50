package io.varve.tests.stock;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.tests.support.Workload;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.apache.spark.types.variant.Variant;
import org.apache.spark.types.variant.VariantBuilder;

/** The workload as the Variants that Spark makes of it. */
public final class ParsedWorkload {
  private ParsedWorkload() {}

  /** Each line as Spark's {@code parse_json} gives it. */
  public static List<Variant> parse(Path file) throws IOException {
    List<Variant> values = new ArrayList<>();
    try (InputStream in = Workload.open(file)) {
      for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
        values.add(VariantBuilder.parseJson(line, false));
      }
    }
    return values;
  }
}
