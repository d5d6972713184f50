package io.varve.spark.internal.host;

import java.util.Optional;
import org.apache.spark.sql.Row;
import org.apache.spark.sql.RowFactory;
import org.apache.spark.sql.catalyst.expressions.Expression;
import org.apache.spark.sql.catalyst.expressions.ScalaUDF;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.types.StructType;
import org.apache.spark.unsafe.types.VariantVal;

/** A Variant as a struct of its two halves, for operators that have no Variant type. */
public final class VariantParts {
  /** The fields are in the order in which Spark reads a Variant's vector. */
  public static final StructType TYPE =
      new StructType().add("value", DataTypes.BinaryType).add("metadata", DataTypes.BinaryType);

  private enum Join implements scala.Function1<Row, VariantVal> {
    PARTS;

    @Override
    public VariantVal apply(Row parts) {
      return parts == null ? null : new VariantVal((byte[]) parts.get(0), (byte[]) parts.get(1));
    }
  }

  private enum Split implements scala.Function1<VariantVal, Row> {
    VARIANT;

    @Override
    public Row apply(VariantVal variant) {
      return variant == null ? null : RowFactory.create(variant.getValue(), variant.getMetadata());
    }
  }

  private VariantParts() {}

  public static Expression split(Expression variant) {
    return Trees.call("varve_split", Split.VARIANT, variant, TYPE);
  }

  public static Expression join(Expression parts) {
    return Trees.call("varve_join", Join.PARTS, parts, DataTypes.VariantType);
  }

  /** The argument of {@link #join}, if that made this expression. */
  public static Optional<Expression> joinedBy(Expression expression) {
    return expression instanceof ScalaUDF call && call.function() == Join.PARTS
        ? Optional.of(call.children().head())
        : Optional.empty();
  }
}
