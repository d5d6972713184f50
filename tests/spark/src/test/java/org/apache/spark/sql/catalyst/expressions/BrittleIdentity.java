package org.apache.spark.sql.catalyst.expressions;

import io.varve.tests.spark.ForeignIdentity;
import scala.collection.immutable.IndexedSeq;

/**
 * An expression that can't take a column as its argument, so that Varve's rewrite fails on it. It
 * is in Spark's package since the rules leave other expressions alone.
 */
public final class BrittleIdentity extends ForeignIdentity {
  private static final long serialVersionUID = 1L;

  public BrittleIdentity(Expression child) {
    super(child);
  }

  @Override
  public Expression withNewChildrenInternal(IndexedSeq<Expression> children) {
    if (children.head() instanceof AttributeReference) {
      throw new IllegalArgumentException("a secret value");
    }
    return new BrittleIdentity(children.head());
  }
}
