package io.varve.internal.host;

import java.util.Collection;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.BooleanSupplier;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * Varve's own settings in a host. A switch is a table property, a system property, or an
 * environment variable such as {@code VARVE_ENABLED}.
 */
public final class Settings {
  /**
   * Set to false as a table property, system property or environment variable, this leaves a table
   * to stock.
   */
  public static final String ENABLED = "varve.enabled";

  /**
   * Set to true as a table property, system property or environment variable, this makes a fallback
   * to stock an error.
   */
  public static final String STRICT = "varve.strict";

  /** Followed by a Variant column's name, this is the property that lists the paths to shred. */
  public static final String SHRED_PREFIX = "varve.shred.";

  /**
   * Followed by a Variant column's name, this is the property that lists the paths that get bloom
   * filters, separated by commas.
   */
  public static final String BLOOM_FILTER_PREFIX = "varve.bloom-filter.";

  /**
   * The footer key that marks a file as rewritten by optimize. Its value is a fingerprint of the
   * settings that were used.
   */
  public static final String STAMP = "varve.internal.layout";

  /** Matches Varve's properties that something other than a table's writer reads. */
  private static final Pattern OTHER_KEYS =
      Pattern.compile(
          "varve\\.(enabled|strict|metrics-reporter-impl|(load\\.column|internal)\\..+)");

  private static volatile BooleanSupplier hostSwitch = () -> true;

  private Settings() {}

  /** Lets an engine turn Varve off for the calling thread's work. */
  public static void setHostSwitch(BooleanSupplier enabled) {
    hostSwitch = enabled;
  }

  public static boolean enabled(Map<String, String> tableProperties) {
    return hostSwitch.getAsBoolean() && !isSetTo(false, ENABLED, tableProperties);
  }

  static boolean strict(Map<String, String> tableProperties) {
    return isSetTo(true, STRICT, tableProperties);
  }

  /**
   * Warns about each of Varve's table properties that has no effect on a table with these Variant
   * columns.
   */
  public static void warnOfUnused(Set<String> keys, Collection<String> variantColumns) {
    for (String key : keys) {
      if (key.startsWith(SHRED_PREFIX) || key.startsWith(BLOOM_FILTER_PREFIX)) {
        String column = key.split("\\.", 3)[2];
        if (!variantColumns.contains(column)) {
          warnOfNoEffect(key, "there is no Variant column " + column + " outside lists and maps");
        }
      } else if (key.startsWith("varve.") && !OTHER_KEYS.matcher(key).matches()) {
        warnOfNoEffect(key, "Varve has no such table property");
      }
    }
  }

  /** Returns the properties without Varve's own. */
  public static Map<String, String> withoutOurs(Map<String, String> properties) {
    Map<String, String> rest = new HashMap<>(properties);
    rest.keySet().removeIf(key -> key.startsWith("varve."));
    return rest;
  }

  public static void warnOfNoEffect(String key, String reason) {
    Notices.warn(key + " has no effect: " + reason);
  }

  private static boolean isSetTo(boolean wanted, String key, Map<String, String> tableProperties) {
    String variable = key.toUpperCase(Locale.ROOT).replace('.', '_');
    return Stream.of(tableProperties.get(key), System.getProperty(key), System.getenv(variable))
        .filter(Objects::nonNull)
        .anyMatch(value -> parse(key, value) == wanted);
  }

  private static boolean parse(String key, String value) {
    return switch (value.trim().toLowerCase(Locale.ROOT)) {
      case "true" -> true;
      case "false" -> false;
      default -> throw new SettingException(key + " must be true or false, not '" + value + "'");
    };
  }
}
