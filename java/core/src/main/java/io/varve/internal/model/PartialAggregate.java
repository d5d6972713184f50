package io.varve.internal.model;

import java.io.Serializable;
import java.util.Locale;

/**
 * What a selected term gives for a group of rows. If any term of a request has one, a reader may
 * return one row in place of any that have the same keys, and a row that it doesn't is a group too.
 *
 * @param member for a list of structs, the field that is meant, or null. Each element of that list
 *     is then a row, and a request can have only one
 * @param step for a key, if over 1: integers of at least {@code from} are the same key where they
 *     have the same quotient by it
 */
public record PartialAggregate(Kind kind, Integer member, long from, long step)
    implements Serializable {
  /** Sums, like the least and the greatest value, are null for a group that has only nulls. */
  public enum Kind {
    /** The value of the group's first row. */
    KEY,
    /** The same, of a term that doesn't tell groups apart. */
    FIRST,
    /** A row in which it is not null is never folded. */
    APART,
    /** The number of rows. The term is not read. */
    ROWS,
    /** The number of values that are not null. */
    COUNT,
    /** Of integers as a long, and of decimals with ten more digits. It never overflows. */
    SUM,
    /** As a double. */
    FLOAT_SUM,
    MIN,
    MAX
  }

  public static PartialAggregate of(Kind kind, Integer member) {
    return new PartialAggregate(kind, member, 0, 0);
  }

  /** A term's text, as this changes it. */
  public String describe(String term) {
    String value = member == null ? term : term + "#" + member;
    return switch (kind) {
      case ROWS -> "count(*)";
      case KEY -> step > 1 ? "bucket(" + value + ", " + step + ")" : value;
      case APART -> value;
      default -> kind.name().toLowerCase(Locale.ROOT) + "(" + value + ")";
    };
  }
}
