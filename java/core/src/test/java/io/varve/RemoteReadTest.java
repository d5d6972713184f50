package io.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.varve.ReadProfile.Counter;
import io.varve.internal.storage.ReadAhead;
import java.io.EOFException;
import java.io.FileNotFoundException;
import java.io.IOException;
import java.io.InterruptedIOException;
import java.math.BigInteger;
import java.net.SocketException;
import java.nio.file.Files;
import java.nio.file.attribute.FileTime;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Counts the round trips, requests and bytes that a file in remote storage costs. */
class RemoteReadTest extends ArrowTest {
  private static final Term KIND = Term.path("payload", "$.kind", ValueType.STRING);
  private static final Term NUMBER = Term.path("payload", "$.n", ValueType.BIGINT);
  private static final Term TEXT = Term.path("payload", "$.text", ValueType.STRING);

  private static final Map<String, ReadRequest> REQUESTS =
      Map.of(
          "one path", select(KIND).build(),
          "whole rows", select(Term.column("payload")).build(),
          "a range", select(TEXT).where(Filter.atLeast(NUMBER, 900)).build(),
          "a dictionary", select(NUMBER).where(Filter.equal(KIND, "k1")).build(),
          "a bloom filter",
              select(Term.column("payload")).where(Filter.equal(TEXT, text(700))).build());

  @ParameterizedTest
  @CsvSource({"1000, 30000, 1", "150000, 100000000, 3", "150000, 1000000, 3"})
  void fewRoundTripsWaitOnEachOther(int rows, long rowGroupBytes, int most) throws IOException {
    byte[] file = write(rows, rowGroupBytes);
    for (var request : REQUESTS.entrySet()) {
      Store store = new Store(file, /* inWaves= */ true);
      try (VariantReader reader =
          VariantReader.open(FileSlice.of(store), request.getValue(), allocator)) {
        assertThat(reader.loadNextBatch()).isTrue();
        assertThat(store.wavesWaitedFor()).as(request.getKey()).isBetween(1, most);
      }
      assertThat(read(FileSlice.of(new Store(file, false)), request.getValue()))
          .isEqualTo(read(FileSlice.of(file()), request.getValue()));
    }
  }

  @Test
  void onePathCostsUnderATenthOfALargeFileAndAWholeRowFewRequests() throws IOException {
    byte[] file = write(60_000, 1 << 30);
    assertThat(profile(new Store(file, false), REQUESTS.get("one path")).get(Counter.BYTES_READ))
        .isBetween(1L, file.length / 10L);

    ReadProfile row =
        profile(
            new Store(file, false),
            select(Term.column("payload")).where(Filter.equal(NUMBER, 7)).build());
    assertThat(row.get(Counter.REQUESTS)).isBetween(2L, 6L);
    assertThat(row.get(Counter.WAIT_NANOS)).isPositive();
  }

  @Test
  void anInputIsReadOnOneThreadUnlessItOptsIn() throws IOException {
    Store store = new Store(write(60_000, 500_000), false);
    store.concurrent = false;
    assertThat(read(FileSlice.of(store), REQUESTS.get("whole rows"))).hasSize(60_000);
    assertThat(store.threads).containsExactly(Thread.currentThread());
  }

  @Test
  void closingEarlyLeavesNoThreadStreamOrBuffer() throws Exception {
    Store store = new Store(write(150_000, 1_000_000), false);
    try (VariantReader reader =
        VariantReader.open(FileSlice.of(store), REQUESTS.get("whole rows"), allocator)) {
      reader.loadNextBatch();
      assertThat(ReadAhead.bytesInJvm()).isPositive();
    }
    assertThat(ReadAhead.bytesInJvm()).isZero();
    assertThat(store.closed).isTrue();
    store.threads.remove(Thread.currentThread());
    for (Thread ioThread : store.threads) {
      ioThread.join(TimeUnit.MINUTES.toMillis(1));
      assertThat(ioThread.isAlive()).isFalse();
    }
  }

  @Test
  void aLimitFetchesNoLaterRowGroup() throws IOException {
    byte[] file = write(150_000, 1_000_000);
    ReadProfile profile =
        profile(new Store(file, false), select(Term.column("payload")).limit(5).build());
    assertThat(profile.get(Counter.BYTES_READ)).isLessThan(file.length / 3);
  }

  @Test
  void aCutOffReadIsTriedAgainAndARefusalIsNot() throws IOException {
    byte[] file = write(1000, 1 << 30);
    Store reset = new Store(file, false);
    reset.failures.addAll(List.of(new SocketException("Connection reset"), new EOFException()));
    assertThat(profile(reset, REQUESTS.get("one path")).get(Counter.REQUESTS)).isEqualTo(3);

    for (IOException failure :
        List.of(new FileNotFoundException(), new IOException("403 Access Denied"))) {
      Store refused = new Store(file, false);
      refused.failures.add(failure);
      assertThatThrownBy(() -> profile(refused, REQUESTS.get("one path"))).isSameAs(failure);
    }
  }

  @Test
  void aFooterIsCachedOnlyWhileItsFileIsTheSame() throws IOException {
    for (String value : List.of("a", "b")) {
      write(events("{\"kind\":\"" + value + "\"}"), JSON);
      assertThat(localHits()).as("while the file may still change unseen").isZero();
      Files.setLastModifiedTime(file(), FileTime.fromMillis(value.charAt(0) * 1000L));
      assertThat(localHits()).isZero();
      assertThat(localHits()).isPositive();
      assertThat(read(KIND)).containsExactly(value);
    }
  }

  private long localHits() throws IOException {
    try (VariantReader reader = VariantReader.open(file(), REQUESTS.get("one path"), allocator)) {
      return reader.profile().get(Counter.CACHE_HITS);
    }
  }

  private ReadProfile profile(Store store, ReadRequest request) throws IOException {
    try (VariantReader reader = VariantReader.open(FileSlice.of(store), request, allocator)) {
      while (reader.loadNextBatch()) {
        assertThat(reader.getVectorSchemaRoot().getRowCount()).isPositive();
      }
      return reader.profile();
    }
  }

  private static String text(int row) {
    return new BigInteger(400, new Random(row)).toString(36);
  }

  private byte[] write(int rows, long rowGroupBytes) throws IOException {
    String[] json =
        IntStream.range(0, rows)
            .mapToObj(
                row ->
                    "{\"kind\":\"k"
                        + row % 3
                        + "\",\"n\":"
                        + row
                        + ",\"text\":\""
                        + text(row)
                        + "\"}")
            .toArray(String[]::new);
    write(
        events(json),
        WriteOptions.builder()
            .json("payload")
            .rowGroupBytes(rowGroupBytes)
            .bloomFilter("payload", "$.text")
            .build());
    return Files.readAllBytes(file());
  }

  /** A file in memory. In waves, it answers only once no new request has come for a while. */
  private static final class Store implements RandomAccessInput {
    private static final long QUIET_MILLIS = 250;

    final Set<Thread> threads = ConcurrentHashMap.newKeySet();
    final Queue<IOException> failures = new ConcurrentLinkedDeque<>();
    volatile boolean concurrent = true;
    volatile boolean closed;
    private final byte[] bytes;
    private final boolean inWaves;
    private int requests;
    private int waves;

    Store(byte[] bytes, boolean inWaves) {
      this.bytes = bytes;
      this.inWaves = inWaves;
    }

    synchronized int wavesWaitedFor() {
      return waves;
    }

    @Override
    public void readFully(long position, byte[] buffer, int length) throws IOException {
      threads.add(Thread.currentThread());
      IOException failure = failures.poll();
      if (failure != null) {
        throw failure;
      }
      if (inWaves) {
        awaitWave();
      }
      System.arraycopy(bytes, (int) position, buffer, 0, length);
    }

    private synchronized void awaitWave() throws InterruptedIOException {
      int own = ++requests;
      int wave = waves;
      try {
        while (waves == wave) {
          wait(QUIET_MILLIS);
          if (waves == wave && own == requests) {
            waves++;
            notifyAll();
          }
        }
      } catch (InterruptedException e) {
        throw new InterruptedIOException();
      }
    }

    @Override
    public boolean isConcurrent() {
      return concurrent;
    }

    @Override
    public long length() {
      return bytes.length;
    }

    @Override
    public String name() {
      return "store";
    }

    @Override
    public void close() {
      closed = true;
    }
  }
}
