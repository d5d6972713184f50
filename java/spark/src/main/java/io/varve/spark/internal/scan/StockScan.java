package io.varve.spark.internal.scan;

import org.apache.spark.sql.connector.read.Batch;
import org.apache.spark.sql.connector.read.Scan;
import org.apache.spark.sql.types.StructType;

/** A table format's own scan, which tells EXPLAIN why Varve left it alone. */
public final class StockScan extends WrappedScan {
  private final String reason;

  public StockScan(Scan stock, String reason) {
    super(stock);
    this.reason = reason;
  }

  static String note(String reason) {
    return "Varve left this scan to stock (" + reason + ")";
  }

  @Override
  public StructType readSchema() {
    return stock.readSchema();
  }

  @Override
  public Batch toBatch() {
    return stock.toBatch();
  }

  @Override
  public ColumnarSupportMode columnarSupportMode() {
    return stock.columnarSupportMode();
  }

  @Override
  public String description() {
    return note(reason) + " " + stock.description();
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof StockScan that && stock.equals(that.stock);
  }

  @Override
  public int hashCode() {
    return stock.hashCode();
  }
}
