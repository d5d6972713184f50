package io.varve.cli.query;

import io.varve.Filter;
import io.varve.Term;
import io.varve.cli.console.CommandException;
import io.varve.internal.model.Op;
import java.util.List;
import java.util.Optional;

/**
 * A pattern of {@code LIKE}.
 *
 * @param text as native code takes it, where a backslash escapes any character
 * @param prefix what every match starts with
 */
record LikePattern(String text, String prefix) {
  private static final int NONE = -1;

  /**
   * Parses a pattern. Without an {@code ESCAPE} clause, a backslash escapes as in Spark. Where
   * Spark would refuse the backslash, it stands for itself, as in standard SQL.
   */
  static LikePattern parse(String pattern, Optional<String> escapeClause) {
    int escape = escapeClause.map(LikePattern::escapeCharacter).orElse((int) '\\');
    int[] characters = pattern.codePoints().toArray();
    StringBuilder text = new StringBuilder();
    StringBuilder prefix = new StringBuilder();
    boolean inPrefix = true;
    for (int i = 0; i < characters.length; i++) {
      int next = i + 1 < characters.length ? characters[i + 1] : NONE;
      if (characters[i] == escape && (isWildcard(next) || next == escape)) {
        i++;
      } else if (characters[i] == escape && escapeClause.isPresent()) {
        throw CommandException.misuse(
            "The escape character in LIKE '" + pattern + "' escapes nothing",
            "It goes before %, _ or itself.");
      } else if (isWildcard(characters[i])) {
        text.appendCodePoint(characters[i]);
        inPrefix = false;
        continue;
      }
      text.append(isWildcard(characters[i]) || characters[i] == '\\' ? "\\" : "")
          .appendCodePoint(characters[i]);
      if (inPrefix) {
        prefix.appendCodePoint(characters[i]);
      }
    }
    return new LikePattern(text.toString(), prefix.toString());
  }

  private static int escapeCharacter(String clause) {
    if (clause.codePoints().count() > 1) {
      throw CommandException.misuse(
          "ESCAPE takes one character, not '" + clause + "'", "For example: LIKE '5!%' ESCAPE '!'");
    }
    return clause.isEmpty() ? Character.MAX_CODE_POINT + 1 : clause.codePointAt(0);
  }

  private static boolean isWildcard(int character) {
    return character == '%' || character == '_';
  }

  /** The prefix is tested too, because files and pages can be skipped by it. */
  Filter filter(Term term) {
    Filter starts = Filter.startsWith(term, prefix);
    if (text.equals(prefix + "%")) {
      return starts;
    }
    Filter like = Filter.test(Op.LIKE, term, List.of(text));
    return prefix.isEmpty() ? like : starts.and(like);
  }
}
