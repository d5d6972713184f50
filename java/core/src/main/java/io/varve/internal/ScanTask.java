package io.varve.internal;

import java.io.IOException;

/** One unit of a scan. Tasks with the same columns give the same Arrow schema for a request. */
public interface ScanTask {
  BatchStream open(RequestSpec request) throws IOException;
}
