package io.varve.iceberg;

import io.varve.Api;
import org.apache.iceberg.io.ResolvingFileIO;

/**
 * Installs Varve in every JVM that a table reaches, when the catalog's {@code io-impl} names this
 * class. It is otherwise Iceberg's {@link ResolvingFileIO}.
 */
@Api
public final class VarveFileIO extends ResolvingFileIO {
  private static final long serialVersionUID = 1L;

  // A worker gets this object by deserialization, which runs no constructor.
  static {
    VarveIceberg.install();
  }

  /** Called by Iceberg. */
  public VarveFileIO() {}
}
