package io.varve.spark.internal.plan;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.host.Trees;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.ExplodeBase;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.Inline;
import org.apache.spark.sql.catalyst.expressions.variant.VariantExplode;
import org.apache.spark.sql.catalyst.plans.logical.Generate;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.types.DataTypes;

/**
 * A generator whose last column is each Variant in an array or an object.
 *
 * @param cast empty for {@code variant_explode}, which takes the Variant as it is
 */
record Exploded(Generate node, Location from, Optional<VariantCast> cast) {
  static Optional<Exploded> of(LogicalPlan plan, String zone) {
    if (!(plan instanceof Generate node)) {
      return Optional.empty();
    } else if (node.generator() instanceof VariantExplode explode) {
      return Location.of(explode.child()).map(from -> new Exploded(node, from, Optional.empty()));
    } else if (node.generator() instanceof ExplodeBase explode) {
      return VariantCast.of(explode.child(), zone)
          .filter(VariantCast::isToVariants)
          .map(cast -> new Exploded(node, cast.from(), Optional.of(cast)));
    }
    return Optional.empty();
  }

  Attribute value() {
    return node.generatorOutput().last();
  }

  /**
   * Rewrites the generator to explode a list from the scan, whose structs hold the demanded paths
   * of each element.
   */
  Generate meeting(Demand demand, Extractor extractor) {
    Map<Extraction, Attribute> members = new LinkedHashMap<>();
    demand
        .extractions()
        .forEach(
            (extraction, column) -> {
              if (extraction.at().column().equals(value().exprId())) {
                members.put(extraction, column);
              } else {
                extractor.request(extraction, column);
              }
            });
    if (demand.columns().contains(value().exprId())) {
      members.put(
          new Extraction(
              Location.of(value()).orElseThrow(), Extraction.Kind.VALUE, DataTypes.VariantType),
          value());
    }
    Expression list =
        cast.isPresent()
            ? cast.get().elements(members.keySet(), extractor::column)
            : extractor.column(Extraction.each(from, Extraction.Kind.EXPLODE, members.keySet()));

    List<Attribute> output =
        new ArrayList<>(
            List.of(
                Trees.newColumn("pos", DataTypes.IntegerType),
                Trees.newColumn("key", DataTypes.StringType)));
    for (int i = 0; i < node.generatorOutput().size() - 1; i++) {
      output.set(i, node.generatorOutput().apply(i));
    }
    output.addAll(members.values());
    return node.copy(
        new Inline(list),
        node.unrequiredChildIndex(),
        node.outer(),
        node.qualifier(),
        Scala.seq(output),
        node.child());
  }
}
