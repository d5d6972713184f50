package io.varve.spark.internal.formats.paimon;

import io.varve.internal.host.Unchecked;
import java.lang.invoke.SerializedLambda;
import java.lang.reflect.AccessibleObject;
import java.lang.reflect.Field;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.stream.IntStream;
import org.apache.paimon.spark.commands.PaimonSparkWriter;
import org.apache.paimon.spark.write.PaimonDataWrite;
import org.apache.paimon.spark.write.PaimonV2Write;
import org.apache.paimon.table.KnownSplitsTable;
import org.apache.paimon.table.Table;
import org.apache.paimon.table.sink.BatchWriteBuilder;
import org.apache.paimon.utils.UriReaderFactory;
import org.apache.spark.sql.catalyst.encoders.ExpressionEncoder;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.types.StructType;
import scala.Option;
import scala.collection.immutable.Seq;

/**
 * All that Varve reaches by reflection in Paimon's Spark classes. The gate asks what is {@link
 * #missing}, so no call here fails in the middle of a query.
 */
final class PaimonMembers {
  private static final List<String> MISSING = new ArrayList<>();

  private static final Field ORIGIN = find(() -> KnownSplitsTable.class.getDeclaredField("origin"));
  private static final Field DATA_SCHEMA =
      find(() -> PaimonV2Write.class.getDeclaredField("dataSchema"));
  private static final Method NEW_WRITE =
      find(
          () ->
              PaimonSparkWriter.class.getDeclaredMethod(
                  "newWrite$1",
                  BatchWriteBuilder.class,
                  int.class,
                  UriReaderFactory.class,
                  Option.class));

  private static final String MERGE =
      "org.apache.paimon.spark.commands.MergeIntoPaimonTable$MergeIntoProcessor";
  private static final Method JOINED = ofMerge("joinedAttributes");
  private static final Method ENCODER = ofMerge("outputRowEncoder");
  private static final Method KEPT = ofMerge("keepOutput");
  private static final Method LACKS_SOURCE = ofMerge("targetRowHasNoMatch");
  private static final Method LACKS_TARGET = ofMerge("sourceRowHasNoMatch");
  private static final List<Method> MATCHED = ofClauses("matched");
  private static final List<Method> NOT_MATCHED = ofClauses("notMatched");
  private static final List<Method> NOT_MATCHED_BY_SOURCE = ofClauses("notMatchedBySource");

  /** The clauses of one kind, each with its condition and the row that it gives. */
  record Clauses(Seq<Expression> conditions, Seq<Seq<Expression>> rows) {}

  /**
   * What Paimon's MERGE does with each row of its join.
   *
   * @param result the columns of each row that it gives
   * @param kept the row that it gives for one of the target's that no clause changes
   */
  record Merge(
      Seq<Attribute> joined,
      StructType result,
      Seq<Expression> kept,
      Expression lacksSource,
      Expression lacksTarget,
      Clauses matched,
      Clauses notMatched,
      Clauses notMatchedBySource) {}

  private PaimonMembers() {}

  static List<String> missing() {
    return MISSING;
  }

  /** The table itself, where a statement has wrapped it to scan some of its splits. */
  static Table unwrapped(Table table) {
    return table instanceof KnownSplitsTable ? (Table) call(() -> ORIGIN.get(table)) : table;
  }

  /** The columns of the rows that a write is given. */
  static StructType dataSchema(PaimonV2Write write) {
    return (StructType) call(() -> DATA_SCHEMA.get(write));
  }

  /** Opens a task's writer, from the values that Paimon's function has captured for that. */
  static PaimonDataWrite newWrite(PaimonSparkWriter writer, List<Object> captured) {
    return (PaimonDataWrite) call(() -> NEW_WRITE.invoke(writer, captured.toArray()));
  }

  /** The values that a Scala lambda has captured, or none for any other function. */
  static List<Object> captured(Object function) {
    if (!function.getClass().isSynthetic()) {
      return List.of();
    }
    SerializedLambda lambda =
        (SerializedLambda)
            call(
                () -> {
                  Method replace = function.getClass().getDeclaredMethod("writeReplace");
                  replace.setAccessible(true);
                  return replace.invoke(function);
                });
    return IntStream.range(0, lambda.getCapturedArgCount())
        .mapToObj(lambda::getCapturedArg)
        .toList();
  }

  /** Returns nothing unless a function is that of a MERGE. */
  static Optional<Merge> merge(Object function) {
    return captured(function).stream()
        .filter(value -> value.getClass().getName().equals(MERGE))
        .findFirst()
        .map(
            merge ->
                new Merge(
                    get(JOINED, merge),
                    PaimonMembers.<ExpressionEncoder<?>>get(ENCODER, merge).schema(),
                    get(KEPT, merge),
                    get(LACKS_SOURCE, merge),
                    get(LACKS_TARGET, merge),
                    clauses(MATCHED, merge),
                    clauses(NOT_MATCHED, merge),
                    clauses(NOT_MATCHED_BY_SOURCE, merge)));
  }

  private static Clauses clauses(List<Method> getters, Object merge) {
    return new Clauses(get(getters.get(0), merge), get(getters.get(1), merge));
  }

  @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"}) // Each caller knows the type.
  private static <T> T get(Method getter, Object target) {
    return (T) call(() -> getter.invoke(target));
  }

  private static List<Method> ofClauses(String kind) {
    return Arrays.asList(ofMerge(kind + "Conditions"), ofMerge(kind + "Outputs"));
  }

  private static Method ofMerge(String name) {
    return find(
        () ->
            Class.forName(MERGE, false, PaimonSparkWriter.class.getClassLoader()).getMethod(name));
  }

  private static <T extends AccessibleObject> T find(Callable<T> lookup) {
    try {
      T member = lookup.call();
      member.setAccessible(true);
      return member;
    } catch (Exception e) {
      MISSING.add(e.getMessage());
      return null;
    }
  }

  private static Object call(Callable<Object> access) {
    try {
      return access.call();
    } catch (InvocationTargetException e) {
      throw Unchecked.rethrow(e.getCause());
    } catch (Exception e) {
      throw new IllegalStateException(e);
    }
  }
}
