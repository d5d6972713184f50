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
  /** False, in any of the three places, leaves a table to stock. */
  public static final String ENABLED = "varve.enabled";

  /** True, in any of the three places, makes falling back to stock an error. */
  public static final String STRICT = "varve.strict";

  /** With a Variant column's name after it, the paths to shred. */
  public static final String SHRED_PREFIX = "varve.shred.";

  /** With a Variant column's name after it, the paths that get bloom filters, with commas. */
  public static final String BLOOM_FILTER_PREFIX = "varve.bloom-filter.";

  /** The footer entry of a file that was rewritten for a table's settings, which it sums up. */
  public static final String STAMP = "varve.internal.layout";

  /** Those that are read elsewhere than in a table's writer. */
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

  /** Warns of each of our table properties that a writer of these Variant columns won't use. */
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

  /** The properties that stock knows too. */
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
