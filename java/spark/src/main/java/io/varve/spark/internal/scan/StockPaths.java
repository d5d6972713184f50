package io.varve.spark.internal.scan;

import io.varve.internal.model.Derived;
import io.varve.internal.model.Expr;
import io.varve.internal.model.Mode;
import io.varve.internal.model.TermSpec;
import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import io.varve.spark.internal.host.VariantParts;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.MatchResult;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.Coalesce;
import org.apache.spark.sql.catalyst.expressions.CreateNamedStruct;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.If;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.Literal;
import org.apache.spark.sql.catalyst.expressions.MapEntries;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.variant.VariantGet;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructField;
import org.apache.spark.sql.types.StructType;
import scala.Option;

/**
 * Builds Spark's expressions for what native code extracts from a Variant, for rows that a stock
 * reader returned.
 */
record StockPaths(String zone) {
  private static final String QUOTED = "\\['((?:[^']++|'')*+)'\\]";
  private static final Pattern QUOTED_KEY = Pattern.compile(QUOTED);
  private static final Pattern KEY_OR_ELEMENTS = Pattern.compile(QUOTED + "|\\[\\*\\]");
  private static final DataType VARIANT = DataTypes.VariantType;

  /** Splits a path at each {@code [*]}. */
  static List<String> betweenElements(String path) {
    List<String> parts = new ArrayList<>();
    int start = 1;
    for (MatchResult step : KEY_OR_ELEMENTS.matcher(path).results().toList()) {
      if (step.group(1) == null) {
        parts.add("$" + path.substring(start, step.start()));
        start = step.end();
      }
    }
    parts.add("$" + path.substring(start));
    return parts;
  }

  static DataType scalarType(TermSpec term) {
    return term.expr() instanceof Expr.Cast cast && term.mode() != Mode.FAILURES
        ? DataType.fromDDL(cast.type().toString())
        : VARIANT;
  }

  /** What a term takes from the value at {@code path}, for a column of this type. */
  Expression of(TermSpec term, Expression variant, String path, DataType type) {
    Expression subtree = get(variant, path, VARIANT);
    if (term.mode() == Mode.PRESENT) {
      return new If(
          new IsNull(subtree), Literal.create(null, DataTypes.BooleanType), Literal.TrueLiteral());
    } else if (term.mode() == Mode.FAILURES) {
      Expression failed = failures(term, subtree);
      return type instanceof StructType ? VariantParts.split(failed) : failed;
    }
    if (!(term.expr() instanceof Expr.Derive derive)) {
      return get(variant, path, type);
    }
    return switch (derive.function()) {
      case JSON -> Trees.toJson(subtree, zone);
      case SCHEMA -> Trees.schemaOf(subtree);
      case NEW_SCHEMA, LIST, MAP, STRUCT -> get(variant, path, type);
      case ELEMENTS -> structs(term, elements(variant, path), type);
      case EXPLODE -> {
        Expression fields =
            get(variant, path, DataTypes.createMapType(DataTypes.StringType, VARIANT));
        yield new Coalesce(
            Scala.seq(
                List.of(
                    structs(term, elements(variant, path), type),
                    structs(term, new MapEntries(fields), type))));
      }
    };
  }

  Expression elements(Expression variant, String path) {
    return get(variant, path, DataTypes.createArrayType(VARIANT));
  }

  /**
   * Returns the values whose cast fails. For a nested type it returns all values, which is safe
   * since Spark casts them again.
   */
  private Expression failures(TermSpec term, Expression value) {
    if (term.expr() instanceof Expr.Derive derive && derive.function() != Derived.ELEMENTS) {
      return value;
    }
    Expression cast =
        term.expr() instanceof Expr.Cast scalar
            ? get(value, "$", DataType.fromDDL(scalar.type().toString()))
            : elements(value, "$");
    return new If(new IsNull(cast), value, Literal.create(null, VARIANT));
  }

  /** {@code items} is an array of Variants, or of a map's entries. */
  private Expression structs(TermSpec term, Expression items, DataType type) {
    NamedLambdaVariable item = Trees.newVariable(((ArrayType) items.dataType()).elementType());
    NamedLambdaVariable position = Trees.newVariable(DataTypes.IntegerType);
    boolean isEntry = item.dataType() instanceof StructType;
    Expression value = isEntry ? new GetStructField(item, 1, Option.empty()) : item;
    List<Expression> values =
        new ArrayList<>(
            List.of(
                position,
                isEntry
                    ? new GetStructField(item, 0, Option.empty())
                    : Literal.create(null, DataTypes.StringType)));
    StructField[] fields = ((StructType) ((ArrayType) type).elementType()).fields();
    for (TermSpec member : term.members()) {
      values.add(of(member, value, member.path(), fields[values.size()].dataType()));
    }
    List<Expression> named = new ArrayList<>();
    for (int i = 0; i < fields.length; i++) {
      named.addAll(List.of(Literal.create(fields[i].name(), DataTypes.StringType), values.get(i)));
    }
    return new ArrayTransform(
        items, Trees.lambda(new CreateNamedStruct(Scala.seq(named)), List.of(item, position)));
  }

  private Expression get(Expression variant, String path, DataType type) {
    return new VariantGet(
        variant,
        Literal.create(forSpark(path), DataTypes.StringType),
        type,
        false,
        Option.apply(zone));
  }

  /**
   * Spells a path for Spark, whose syntax has no escapes. Each key came from Spark's own parser, so
   * one way of quoting it fits.
   */
  private static String forSpark(String path) {
    return QUOTED_KEY
        .matcher(path)
        .replaceAll(
            step -> {
              String key = step.group(1).replace("''", "'");
              String quote = key.contains("'") ? "\"" : "'";
              return Matcher.quoteReplacement(
                  key.matches("[^.\\[]+") ? "." + key : "[" + quote + key + quote + "]");
            });
  }
}
