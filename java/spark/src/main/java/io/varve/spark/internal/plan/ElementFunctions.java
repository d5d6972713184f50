package io.varve.spark.internal.plan;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.apache.spark.sql.catalyst.expressions.ArrayExists;
import org.apache.spark.sql.catalyst.expressions.ArrayFilter;
import org.apache.spark.sql.catalyst.expressions.ArrayForAll;
import org.apache.spark.sql.catalyst.expressions.ArrayTransform;
import org.apache.spark.sql.catalyst.expressions.AttributeReference;
import org.apache.spark.sql.catalyst.expressions.ExprId;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.GetStructField;
import org.apache.spark.sql.catalyst.expressions.IsNotNull;
import org.apache.spark.sql.catalyst.expressions.IsNull;
import org.apache.spark.sql.catalyst.expressions.LambdaFunction;
import org.apache.spark.sql.catalyst.expressions.NamedExpression;
import org.apache.spark.sql.catalyst.expressions.NamedLambdaVariable;
import org.apache.spark.sql.catalyst.expressions.Size;
import org.apache.spark.sql.types.ArrayType;
import org.apache.spark.sql.types.DataType;
import org.apache.spark.sql.types.DataTypes;
import scala.Option;

/**
 * Rewrites a function of an array of Variants, such as {@code exists}, to take a list of structs
 * that have only the paths that its lambdas read.
 */
final class ElementFunctions {
  private final Extractor outer;
  private final String zone;

  ElementFunctions(Extractor outer, String zone) {
    this.outer = outer;
    this.zone = zone;
  }

  Optional<Expression> rewrite(Expression call) {
    if (!(call instanceof ArrayExists
        || call instanceof ArrayForAll
        || call instanceof ArrayTransform
        || call instanceof Size
        || call instanceof IsNull
        || call instanceof IsNotNull)) {
      return Optional.empty();
    }
    // A filter hands its elements on, so it must take the same structs as what is around it.
    Deque<Expression> chain = new ArrayDeque<>(List.of(call));
    while (chain.peek().children().head() instanceof ArrayFilter filter) {
      chain.push(filter);
    }
    return outer
        .cast(chain.peek().children().head())
        .filter(VariantCast::isToVariants)
        .map(cast -> rewrite(List.copyOf(chain), cast));
  }

  /** Rewrites a chain of calls, in which each takes the array that the one before it returns. */
  private Expression rewrite(List<Expression> chain, VariantCast cast) {
    AttributeReference element = Trees.newColumn("element", DataTypes.VariantType);
    Extractor members = new Extractor(Set.of(element.exprId()), zone);
    List<Optional<Expression>> bodies =
        chain.stream()
            .map(call -> lambdaOf(call).map(lambda -> body(lambda, element, members)))
            .toList();

    Expression result =
        cast.elements(
            members.columns().keySet(),
            outer.columnsFor(chain.get(0).children().head(), cast.meaning()));
    DataType struct = ((ArrayType) result.dataType()).elementType();
    for (int i = 0; i < chain.size(); i++) {
      List<Expression> arguments = new ArrayList<>(List.of(result));
      if (bodies.get(i).isPresent()) {
        arguments.add(
            onStructs(lambdaOf(chain.get(i)).orElseThrow(), bodies.get(i).get(), struct, members));
      }
      result = chain.get(i).withNewChildren(Scala.seq(arguments));
    }
    return result;
  }

  private static Optional<LambdaFunction> lambdaOf(Expression call) {
    return Optional.of(call.children().last())
        .filter(LambdaFunction.class::isInstance)
        .map(LambdaFunction.class::cast);
  }

  /** Rewrites a lambda's body to read columns, which it requests from {@code members}. */
  private static Expression body(
      LambdaFunction lambda, AttributeReference element, Extractor members) {
    Expression body =
        members.rewrite(
            Trees.substitute(
                lambda.function(), Map.of(lambda.arguments().head().exprId(), element)));
    Extraction whole =
        new Extraction(
            Location.of(element).orElseThrow(), Extraction.Kind.VALUE, DataTypes.VariantType);
    return Trees.replace(
        body,
        part -> Optional.of(part).filter(element::equals).map(unused -> members.column(whole)));
  }

  private Expression onStructs(
      LambdaFunction lambda, Expression body, DataType struct, Extractor members) {
    NamedLambdaVariable variable = Trees.newVariable(struct);
    Map<ExprId, Expression> fields = new HashMap<>();
    for (AttributeReference member : members.columns().values()) {
      fields.put(
          member.exprId(),
          new GetStructField(variable, Extraction.FIRST_MEMBER + fields.size(), Option.empty()));
    }
    List<NamedExpression> variables = new ArrayList<>(Scala.list(lambda.arguments()));
    variables.set(0, variable);
    return Trees.lambda(outer.rewrite(Trees.substitute(body, fields)), variables);
  }
}
