package io.varve.internal.host;

import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.slf4j.helpers.NOPLogger;

/** Tells the user what Varve leaves to stock, and which settings do nothing. */
public final class Notices {
  /**
   * Matches the paths and offsets in a message. They are ignored when messages are compared, so
   * that one cause is not logged for every file.
   */
  private static final Pattern PLACES = Pattern.compile("\\S*/\\S*|(?<= )\\d+");

  private static final int MAX_CAUSES = 1000;
  private static final Set<String> TOLD = ConcurrentHashMap.newKeySet();
  private static volatile Consumer<String> output = Notices::log;

  private Notices() {}

  /** Says why stock is used, or throws in strict mode. Every fallback goes through here. */
  public static void fallBack(String reason, Map<String, String> tableProperties) {
    fallBack(reason, tableProperties, null);
  }

  /**
   * Reports a fallback that has a cause. Only the error that strict mode throws includes the cause.
   */
  public static void fallBack(String reason, Map<String, String> tableProperties, Throwable cause) {
    if (Settings.strict(tableProperties)) {
      throw new SettingException(
          "Varve can't be used, and " + Settings.STRICT + " is true: " + reason, cause);
    }
    warn("Varve leaves this to stock: " + reason);
  }

  /** Logs a warning, unless one with the same cause has been logged already. */
  public static void warn(String message) {
    if (TOLD.size() >= MAX_CAUSES) {
      TOLD.clear();
    }
    if (TOLD.add(PLACES.matcher(message).replaceAll(""))) {
      output.accept(message);
    }
  }

  /** Sends notices somewhere else from now on, and returns where they went before. */
  public static Consumer<String> redirect(Consumer<String> newOutput) {
    Consumer<String> before = output;
    output = newOutput;
    TOLD.clear();
    return before;
  }

  private static void log(String message) {
    Logger log = LoggerFactory.getLogger("io.varve");
    // Without a binding, SLF4J drops every line.
    if (log instanceof NOPLogger) {
      System.err.println("WARN " + message);
    } else {
      log.warn("{}", message);
    }
  }
}
