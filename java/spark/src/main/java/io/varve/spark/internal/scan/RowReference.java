package io.varve.spark.internal.scan;

import io.varve.spark.internal.vectors.ConstantVector;
import io.varve.spark.internal.vectors.NonNullVector;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.apache.spark.TaskContext;
import org.apache.spark.sql.catalyst.expressions.XXH64;
import org.apache.spark.sql.types.DataTypes;
import org.apache.spark.sql.vectorized.ColumnVector;
import org.apache.spark.unsafe.types.UTF8String;
import org.apache.spark.unsafe.types.VariantVal;

/**
 * Stands in a row for a Variant that the query only carries from a scan to Varve's writer. The
 * value stays in its file until the writer copies it, so that Spark's filters, joins, shuffles and
 * sorts move a few bytes in its place.
 *
 * <p>A reference has Spark's Variant type, since a MERGE mixes old and new values in one column.
 * Its metadata has a version that no Variant has, so it can't be taken for a value.
 *
 * @param file the key of the data file
 * @param split tells apart the parts of a file that different tasks have scanned
 */
public record RowReference(long file, long split, long position) {
  private static final byte[] METADATA = {0, 'r'};
  private static final int BYTES = 3 * Long.BYTES;

  /**
   * Returns the key of a data file. The seed is random for each query, so that no stored value can
   * be made to look like a reference. The key leaves room for a position and a flag.
   */
  public static long keyOf(String location, long seed) {
    return XXH64.hashUTF8String(UTF8String.fromString(location), seed) >>> 3;
  }

  /** Returns null for a real value, or for a null. */
  public static RowReference in(VariantVal variant) {
    if (variant == null
        || !Arrays.equals(variant.getMetadata(), METADATA)
        || variant.getValue().length != BYTES) {
      return null;
    }
    ByteBuffer value = ByteBuffer.wrap(variant.getValue());
    return new RowReference(value.getLong(), value.getLong(), value.getLong());
  }

  /**
   * Generated code sorts by this. It keeps each file's rows in order, and puts real values last.
   */
  public static long sortKey(VariantVal variant) {
    RowReference reference = in(variant);
    return reference == null ? Long.MAX_VALUE : reference.file + reference.position;
  }

  /**
   * Combines the least and the greatest {@link #sortKey} of a row's columns. Rows that have both
   * kinds of value come apart from the others, whose leaves can then be copied in one run.
   */
  public static long combinedKey(long least, long greatest) {
    return least == greatest ? least : least + (1L << 62);
  }

  /**
   * Generated code shuffles by this. It keeps each split's rows together, and likewise the real
   * values of each task. The key of a reference is the smaller.
   */
  public static long shuffleKey(VariantVal variant) {
    RowReference reference = in(variant);
    return reference == null
        ? Long.MAX_VALUE - TaskContext.getPartitionId()
        : reference.file + reference.split;
  }

  /** A Variant column that has a reference to each of some positions. */
  static ColumnVector column(long file, long split, ColumnVector positions) {
    ColumnVector metadata = new ConstantVector(DataTypes.BinaryType, METADATA);
    ColumnVector values =
        new NonNullVector(DataTypes.BinaryType) {
          @Override
          public byte[] getBinary(int row) {
            ByteBuffer value = ByteBuffer.allocate(BYTES).putLong(file).putLong(split);
            return value.putLong(positions.getLong(row)).array();
          }
        };
    return new NonNullVector(DataTypes.VariantType) {
      @Override
      public ColumnVector getChild(int ordinal) {
        return ordinal == 0 ? values : metadata;
      }
    };
  }
}
