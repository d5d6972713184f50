package io.varve.spark.internal.write;

import io.varve.spark.internal.host.Scala;
import java.util.Optional;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.json.JSONOptions$;

/** Which of Spark's JSON options native code can follow. */
final class JsonOptions {
  /**
   * The options that don't prevent native parsing. Some make Spark's parser accept more than plain
   * JSON, or say what to do with a text that it rejects. They still take effect, because every text
   * that isn't plain JSON goes to that parser. The others have no effect on a Variant.
   */
  private static final Pattern FOLLOWED =
      Pattern.compile(
          "(?i)allow.*|mode|columnNameOfCorruptRecord|singleVariantColumn|lineSep|useUnsafeRow"
              + "|samplingRatio|primitivesAsString|prefersDecimal|dropFieldIfAllNull|inferTimestamp"
              + "|locale|timeZone|(date|timestamp|timestampNTZ)Format|enableDateTimeParsingFallback"
              + "|compression|ignoreNullFields|pretty|writeNonAsciiCharacterAsCodePoint|sortKeys");

  /** Spark reads these without listing them among its options. */
  private static final Pattern LIMITS = Pattern.compile("(?i)max(NestingDepth|NumLen|StringLen)");

  private JsonOptions() {}

  static Optional<String> obstacle(scala.collection.immutable.Map<String, String> options) {
    return Scala.list(options.toSeq()).stream()
        .filter(option -> !isFollowed(option._1(), String.valueOf(option._2())))
        .findFirst()
        .map(option -> "the JSON option " + option._1() + " is " + option._2());
  }

  private static boolean isFollowed(String key, String value) {
    if (key.equalsIgnoreCase("multiLine")) {
      return !Boolean.parseBoolean(value);
    }
    return FOLLOWED.matcher(key).matches()
        || !(LIMITS.matcher(key).matches()
            || JSONOptions$.MODULE$.getAllOptions().exists(key::equalsIgnoreCase));
  }
}
