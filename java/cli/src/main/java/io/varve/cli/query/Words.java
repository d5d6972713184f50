package io.varve.cli.query;

import java.util.ArrayList;
import java.util.List;

/** Splits arguments in which paths and types may hold the separator. */
public final class Words {
  private Words() {}

  /** Splits at a separator that is outside quotes, brackets and parentheses. */
  public static List<String> split(String text, char separator) {
    List<String> parts = new ArrayList<>();
    int start = 0;
    int i = 0;
    while (i < text.length()) {
      if (text.charAt(i) == separator) {
        parts.add(text.substring(start, i).strip());
        start = i + 1;
      }
      i = unitEnd(text, i);
    }
    parts.add(text.substring(start).strip());
    return parts;
  }

  /** The items of a flag that can be repeated and can have commas. */
  public static List<String> items(List<String> arguments) {
    return arguments.stream().flatMap(argument -> split(argument, ',').stream()).toList();
  }

  /**
   * Returns the offset after the character at {@code from}. If that is a backtick, a bracket or a
   * parenthesis, it returns the offset after the matching closer.
   */
  static int unitEnd(String text, int from) {
    char open = text.charAt(from);
    if (open == '`') {
      return quoteEnd(text, from);
    } else if (open != '[' && open != '(') {
      return from + 1;
    }
    int i = from + 1;
    while (i < text.length() && text.charAt(i) != (open == '[' ? ']' : ')')) {
      i = isQuote(text.charAt(i)) ? quoteEnd(text, i) : i + 1;
    }
    return Math.min(i + 1, text.length());
  }

  static boolean isQuote(char c) {
    return c == '\'' || c == '"';
  }

  /**
   * Returns the offset after the closing quote. A doubled quote ends one quoted run and starts the
   * next, so it needs no special case.
   */
  private static int quoteEnd(String text, int from) {
    int close = text.indexOf(text.charAt(from), from + 1);
    return close < 0 ? text.length() : close + 1;
  }
}
