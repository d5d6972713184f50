package io.varve.internal;

import io.varve.VarveException;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BooleanSupplier;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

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

  private static final Logger LOG = LoggerFactory.getLogger("io.varve");
  private static final Set<String> LOGGED = ConcurrentHashMap.newKeySet();
  private static final int MAX_LOGGED = 1000;

  private static volatile BooleanSupplier hostSwitch = () -> true;

  private Settings() {}

  /** Lets an engine turn Varve off for the calling thread's work. */
  public static void setHostSwitch(BooleanSupplier enabled) {
    hostSwitch = enabled;
  }

  public static boolean enabled(Map<String, String> tableProperties) {
    return hostSwitch.getAsBoolean() && !isSetTo(false, ENABLED, tableProperties);
  }

  /** Logs once why stock is used, or throws in strict mode. */
  public static void fallBack(String reason, Map<String, String> tableProperties) {
    if (isSetTo(true, STRICT, tableProperties)) {
      throw new VarveException("Varve can't be used, and " + STRICT + " is true: " + reason);
    }
    if (LOGGED.size() < MAX_LOGGED && LOGGED.add(reason)) {
      LOG.warn("Varve leaves this to stock: {}", reason);
    }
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
      default -> throw new VarveException(key + " must be true or false, not '" + value + "'");
    };
  }
}
