package io.varve.internal.scan;

import com.fasterxml.jackson.databind.JsonNode;
import io.varve.ReadProfile;
import io.varve.internal.host.Activity;
import io.varve.internal.jni.Handle;
import io.varve.internal.jni.Native;
import io.varve.internal.storage.Source;
import java.io.IOException;
import java.lang.ref.Reference;
import java.util.HashMap;
import java.util.Map;

/** One Parquet file being read. It owns its source. */
final class NativeReader implements BatchStream {
  private final Source source;
  private final Handle handle;
  private volatile ReadProfile lastProfile;

  NativeReader(Source source, long handle) {
    this.source = source;
    this.handle = new Handle(handle);
    Activity.FILES_READ.increment();
  }

  @Override
  public void exportSchema(long schemaAddress) {
    Native.exportSchema(handle.id(), schemaAddress);
  }

  @Override
  public int exportNext(long arrayAddress, long limit) throws IOException {
    try {
      int rows = Native.next(handle.id(), arrayAddress, limit);
      Activity.ROWS_READ.add(rows);
      return rows;
    } finally {
      Reference.reachabilityFence(this);
    }
  }

  @Override
  public void fetchAhead() {
    Native.command("fetchAhead", handle.id(), Object.class);
  }

  @Override
  public long returnedUntil() {
    Long position = Native.command("returnedUntil", handle.id(), Long.class);
    return position == null ? -1 : position;
  }

  @Override
  public synchronized ReadProfile profile() {
    if (lastProfile != null) {
      return lastProfile;
    }
    Map<ReadProfile.Counter, Long> counts = new HashMap<>();
    JsonNode reported = Native.command("profile", handle.id(), JsonNode.class);
    for (ReadProfile.Counter counter : ReadProfile.Counter.values()) {
      counts.put(counter, reported.path(counter.name()).asLong());
    }
    ReadProfile traffic = source.traffic();
    counts.replaceAll((counter, count) -> Math.max(0, count + traffic.get(counter)));
    return ReadProfile.of(counts);
  }

  @Override
  public synchronized void close() throws IOException {
    if (lastProfile == null) {
      try (source;
          handle) {
        lastProfile = profile();
      }
    }
  }
}
