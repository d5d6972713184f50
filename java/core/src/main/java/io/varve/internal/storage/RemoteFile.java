package io.varve.internal.storage;

import io.varve.RandomAccessInput;
import java.io.IOException;

/**
 * A table's file in remote storage. It never changes, each read costs a request, and it can be
 * opened many times.
 */
public record RemoteFile(Connector connector) implements Source.Opener {
  /** Opens another stream on the file. It is called on any thread. */
  public interface Connector {
    RandomAccessInput connect() throws IOException;
  }

  @Override
  public Source open(ReadAhead ahead) throws IOException {
    return RemoteSource.open(connector.connect(), connector, 0L, ahead);
  }

  @Override
  public boolean isRemote() {
    return true;
  }
}
