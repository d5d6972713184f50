package io.varve.spark.internal.write;

import io.varve.spark.internal.host.Scala;
import io.varve.spark.internal.spi.FunctionWrite;
import java.io.Serializable;
import java.util.List;
import org.apache.spark.sql.catalyst.expressions.Attribute;
import org.apache.spark.sql.catalyst.expressions.AttributeSet;
import org.apache.spark.sql.catalyst.plans.logical.LogicalPlan;
import org.apache.spark.sql.connector.write.DataWriterFactory;
import scala.collection.immutable.IndexedSeq;
import scala.collection.immutable.Seq;

/** Writes its child's rows to a table, and returns each task's commit message as an object. */
public final class VarveWrite extends LogicalPlan {
  /**
   * The table and the write that the rows go to. Spark sends plans to executors, which need only
   * the output column, so the write is not serialized.
   */
  public static final class Target implements Serializable {
    private static final long serialVersionUID = 1L;

    @SuppressWarnings("serial") // Spark's columns are serializable.
    private final Attribute message;

    private final String note;
    private final transient FunctionWrite function;
    private final transient NativeWrite write;

    Target(Attribute message, FunctionWrite function, NativeWrite write) {
      this.message = message;
      this.note = "Varve(" + write.note() + ") " + function.table().name();
      this.function = function;
      this.write = write;
    }

    Seq<Attribute> output() {
      return Scala.seq(List.of(message));
    }

    /** Call this when the tasks are about to start. */
    DataWriterFactory writers() {
      return write.writers(function.stock());
    }

    @Override
    public String toString() {
      return note;
    }
  }

  private final Target target;
  private final LogicalPlan child;

  public VarveWrite(Target target, LogicalPlan child) {
    this.target = target;
    this.child = child;
  }

  Target target() {
    return target;
  }

  @Override
  public Seq<Attribute> output() {
    return target.output();
  }

  @Override
  public AttributeSet references() {
    return child.outputSet();
  }

  @Override
  public Seq<LogicalPlan> children() {
    return Scala.seq(List.of(child));
  }

  @Override
  public LogicalPlan withNewChildrenInternal(IndexedSeq<LogicalPlan> children) {
    return new VarveWrite(target, children.head());
  }

  @Override
  public int productArity() {
    return 2;
  }

  @Override
  public Object productElement(int index) {
    return List.of(target, child).get(index);
  }

  @Override
  public boolean canEqual(Object other) {
    return other instanceof VarveWrite;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof VarveWrite that
        && target.equals(that.target)
        && child.equals(that.child);
  }

  @Override
  public int hashCode() {
    return target.hashCode();
  }
}
