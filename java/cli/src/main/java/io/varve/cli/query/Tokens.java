package io.varve.cli.query;

import io.varve.cli.console.CommandException;
import java.math.BigDecimal;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The text of a condition, consumed one token at a time. */
final class Tokens {
  private static final Pattern NUMBER =
      Pattern.compile("[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d{1,3})?(?![\\w.:-])");
  private static final String AFTER_OPERAND = "=<>!),";
  private static final int MAX_DECIMAL_DIGITS = 38;

  private final String text;
  private int position;

  Tokens(String text) {
    this.text = text;
  }

  boolean atEnd() {
    while (position < text.length() && Character.isWhitespace(text.charAt(position))) {
      position++;
    }
    return position == text.length();
  }

  /** Takes a symbol, or a whole keyword in any case, if it comes next. */
  boolean take(String token) {
    if (atEnd() || !text.regionMatches(true, position, token, 0, token.length())) {
      return false;
    }
    int end = position + token.length();
    if (Character.isLetter(token.charAt(0)) && end < text.length() && isInName(text.charAt(end))) {
      return false;
    }
    position = end;
    return true;
  }

  private static boolean isInName(char c) {
    return Character.isLetterOrDigit(c) || c == '_' || c == '.' || c == ':';
  }

  void expect(String token) {
    if (!take(token)) {
      throw expected(token);
    }
  }

  /** The text of an {@link Operand}. */
  String operand() {
    int start = atEnd() ? text.length() : position;
    while (position < text.length()
        && !Character.isWhitespace(text.charAt(position))
        && AFTER_OPERAND.indexOf(text.charAt(position)) < 0) {
      position = Words.unitEnd(text, position);
    }
    if (position == start) {
      throw expected("a column or a path");
    }
    return text.substring(start, position);
  }

  /** A string, a boolean, or a number as a {@code Long}, a {@code BigDecimal} or a double. */
  Object literal() {
    Optional<String> string = string();
    if (string.isPresent()) {
      return string.get();
    } else if (take("true")) {
      return true;
    } else if (take("false")) {
      return false;
    } else if (take("NULL")) {
      throw CommandException.misuse(
          "--where compares with NULL, which is never true", "Test with IS NULL or IS NOT NULL.");
    }
    Matcher digits = NUMBER.matcher(text).region(position, text.length());
    if (!digits.lookingAt()) {
      throw expected("a number, true, false or a string in quotes");
    }
    position = digits.end();
    BigDecimal number = new BigDecimal(digits.group());
    if (number.scale() == 0 && number.unscaledValue().bitLength() < Long.SIZE) {
      return number.longValueExact();
    }
    int digitCount = Math.max(number.precision(), number.scale()) - Math.min(number.scale(), 0);
    return digitCount > MAX_DECIMAL_DIGITS ? (Object) number.doubleValue() : number;
  }

  /** A string in single or double quotes, in which a doubled quote stands for one. */
  Optional<String> string() {
    if (atEnd() || !Words.isQuote(text.charAt(position))) {
      return Optional.empty();
    }
    String quote = text.substring(position, position + 1);
    int end = text.indexOf(quote, position + 1);
    while (end >= 0 && text.startsWith(quote, end + 1)) {
      end = text.indexOf(quote, end + 2);
    }
    if (end < 0) {
      throw expected("a string with a closing quote");
    }
    String string = text.substring(position + 1, end).replace(quote + quote, quote);
    position = end + 1;
    return Optional.of(string);
  }

  CommandException expected(String what) {
    return CommandException.misuse(
        "--where needs " + what + (atEnd() ? " at its end" : " at: " + text.substring(position)),
        "An example: --where \"$.amount:bigint >= 100 AND $.region IN ('west', 'east')\"");
  }
}
