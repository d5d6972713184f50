package io.varve.paimon.internal.types;

import io.varve.Filter;
import io.varve.Term;
import io.varve.internal.model.Op;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.apache.paimon.data.BinaryString;
import org.apache.paimon.predicate.And;
import org.apache.paimon.predicate.Between;
import org.apache.paimon.predicate.CompoundPredicate;
import org.apache.paimon.predicate.Equal;
import org.apache.paimon.predicate.FieldRef;
import org.apache.paimon.predicate.GreaterOrEqual;
import org.apache.paimon.predicate.GreaterThan;
import org.apache.paimon.predicate.In;
import org.apache.paimon.predicate.IsNotNull;
import org.apache.paimon.predicate.IsNull;
import org.apache.paimon.predicate.LeafFunction;
import org.apache.paimon.predicate.LeafPredicate;
import org.apache.paimon.predicate.LessOrEqual;
import org.apache.paimon.predicate.LessThan;
import org.apache.paimon.predicate.NotEqual;
import org.apache.paimon.predicate.NotIn;
import org.apache.paimon.predicate.Predicate;
import org.apache.paimon.predicate.PredicateBuilder;
import org.apache.paimon.predicate.StartsWith;
import org.apache.paimon.table.SpecialFields;
import org.apache.paimon.types.DataType;
import org.apache.paimon.types.DataTypeFamily;
import org.apache.paimon.types.DataTypeRoot;
import org.apache.paimon.types.RowType;

/**
 * Translates between Varve's filters and Paimon's predicates. A result is implied by its source: it
 * leaves out what the other side can't say exactly, so it never rejects a row that should stay.
 */
public final class Predicates {
  private Predicates() {}

  /**
   * Converts as much of a filter as Paimon can test. The filter may be null, and its terms must
   * refer to columns by name.
   */
  public static Optional<Predicate> implied(Filter filter, RowType type) {
    return filter == null ? Optional.empty() : toPredicate(filter, false, type);
  }

  /** Converts as much of a conjunction of predicates as Varve can test. */
  public static Optional<Filter> implied(List<Predicate> predicates, RowType type) {
    return combine(
            true,
            predicates.stream().map(predicate -> toFilter(predicate, type)).toList(),
            filters -> Filter.combine(Op.AND, filters))
        .filter(Filter::shallowEnough);
  }

  private static Optional<Predicate> toPredicate(Filter filter, boolean negated, RowType type) {
    if (filter.op() == Op.NOT) {
      return toPredicate(filter.children().get(0), !negated, type);
    }
    if (filter.op() == Op.ANY) {
      return Optional.empty();
    }
    if (filter.term() == null) {
      boolean all = (filter.op() == Op.AND) != negated;
      return combine(
          all,
          filter.children().stream().map(child -> toPredicate(child, negated, type)).toList(),
          parts -> all ? PredicateBuilder.and(parts) : PredicateBuilder.or(parts));
    }
    int index =
        filter.term().spec().path() == null ? comparable(type, filter.term().spec().column()) : -1;
    if (index < 0) {
      return Optional.empty();
    }
    List<Object> literals = filter.literals();
    List<Object> values =
        literals.stream()
            .flatMap(literal -> PaimonValues.fromLiteral(type.getTypeAt(index), literal).stream())
            .toList();
    if (values.size() < literals.size() || (values.isEmpty() && filter.op() != Op.IS_NULL)) {
      return Optional.empty();
    }
    PredicateBuilder builder = new PredicateBuilder(type);
    Predicate test =
        switch (filter.op()) {
          case IN -> builder.in(index, values);
          case LT -> builder.lessThan(index, values.get(0));
          case LE -> builder.lessOrEqual(index, values.get(0));
          case GT -> builder.greaterThan(index, values.get(0));
          case GE -> builder.greaterOrEqual(index, values.get(0));
          case STARTS_WITH ->
              values.get(0) instanceof BinaryString prefix
                  ? builder.startsWith(index, prefix)
                  : null;
          case IS_NULL -> builder.isNull(index);
          default -> null;
        };
    return Optional.ofNullable(test).flatMap(it -> negated ? it.negate() : Optional.of(it));
  }

  private static Optional<Filter> toFilter(Predicate predicate, RowType type) {
    if (predicate instanceof CompoundPredicate compound) {
      boolean all = compound.function() instanceof And;
      return combine(
          all,
          compound.children().stream()
              .filter(child -> !equalsNull(child))
              .map(child -> toFilter(child, type))
              .toList(),
          filters -> Filter.combine(all ? Op.AND : Op.OR, filters));
    }
    if (!(predicate instanceof LeafPredicate leaf) || leaf.fieldRefOptional().isEmpty()) {
      return Optional.empty();
    }
    FieldRef field = leaf.fieldRefOptional().get();
    int index = comparable(type, field.name());
    if (index < 0 || !type.getTypeAt(index).equalsIgnoreNullable(field.type())) {
      return Optional.empty();
    }
    List<Object> literals = new ArrayList<>();
    for (Object value : leaf.literals()) {
      if (value == null && leaf.function() instanceof In) {
        continue;
      }
      Object literal = PaimonValues.toLiteral(field.type(), value);
      // The literal must survive a round trip. A null doesn't, nor does a string that isn't UTF-8.
      if (PaimonValues.fromLiteral(field.type(), literal)
          .filter(it -> it.equals(value))
          .isEmpty()) {
        return Optional.empty();
      }
      literals.add(literal);
    }
    return Optional.ofNullable(test(leaf.function(), Term.column(field.name()), literals));
  }

  /**
   * Whether a predicate is {@code x = NULL}, which is never true. It arises because Paimon expands
   * a short IN list into an OR.
   */
  private static boolean equalsNull(Predicate predicate) {
    return predicate instanceof LeafPredicate leaf
        && leaf.function() instanceof Equal
        && leaf.literals().get(0) == null;
  }

  private static Filter test(LeafFunction function, Term term, List<Object> literals) {
    if (function instanceof Between) {
      return Filter.combine(
          Op.AND,
          List.of(
              Filter.test(Op.GE, term, literals.subList(0, 1)),
              Filter.test(Op.LE, term, literals.subList(1, 2))));
    }
    if (function instanceof IsNotNull
        || function instanceof NotEqual
        || function instanceof NotIn) {
      Filter opposite = test(function.negate().orElseThrow(), term, literals);
      return opposite == null ? null : Filter.combine(Op.NOT, List.of(opposite));
    }
    Op op = OPERATORS.get(function.getClass());
    return op == null || (literals.isEmpty() && op != Op.IS_NULL)
        ? null
        : Filter.test(op, term, literals);
  }

  private static final Map<Class<?>, Op> OPERATORS =
      Map.of(
          Equal.class, Op.IN,
          In.class, Op.IN,
          LessThan.class, Op.LT,
          LessOrEqual.class, Op.LE,
          GreaterThan.class, Op.GT,
          GreaterOrEqual.class, Op.GE,
          StartsWith.class, Op.STARTS_WITH,
          IsNull.class, Op.IS_NULL);

  /**
   * Returns the index of a column that Varve and Paimon order in the same way, or -1. They differ
   * on NaN and on -0.0.
   */
  private static int comparable(RowType type, String name) {
    int index = name == null ? -1 : type.getFieldIndex(name);
    if (index < 0 || SpecialFields.isSystemField(name)) {
      return -1;
    }
    DataType column = type.getTypeAt(index);
    boolean alike =
        column.is(DataTypeRoot.BOOLEAN)
            || column.isAnyOf(
                DataTypeFamily.EXACT_NUMERIC,
                DataTypeFamily.CHARACTER_STRING,
                DataTypeFamily.DATETIME);
    return alike ? index : -1;
  }

  /**
   * Joins the parts that could be converted. A conjunction can leave a part out, but a disjunction
   * needs them all.
   */
  private static <T> Optional<T> combine(
      boolean conjunction, List<Optional<T>> parts, Function<List<T>, T> join) {
    List<T> known = parts.stream().flatMap(Optional::stream).toList();
    if (known.isEmpty() || (!conjunction && known.size() < parts.size())) {
      return Optional.empty();
    }
    return Optional.of(known.size() == 1 ? known.get(0) : join.apply(known));
  }
}
