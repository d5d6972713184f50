package io.varve.internal.jni;

import java.time.Instant;
import java.time.ZoneId;
import java.time.zone.ZoneOffsetTransition;
import java.time.zone.ZoneRules;
import java.util.Set;
import java.util.stream.LongStream;

/** The JVM's time zones, for native casts. */
final class Zones {
  /**
   * Transitions are listed up to this instant. Native code maps a later year to an earlier one,
   * since the calendar repeats every 400 years.
   */
  private static final Instant END = Instant.parse("2770-01-03T00:00:00Z");

  private static final Set<String> REGIONS = ZoneId.getAvailableZoneIds();

  private Zones() {}

  /**
   * Called from native code. Returns a zone's first offset, followed by the instant and the new
   * offset of each transition, all in seconds. The array is empty for an unknown name.
   */
  static long[] offsets(String name) {
    if (!REGIONS.contains(name) && !ZoneId.SHORT_IDS.containsKey(name)) {
      return new long[0];
    }
    ZoneRules rules = ZoneId.of(name, ZoneId.SHORT_IDS).getRules();
    LongStream.Builder numbers =
        LongStream.builder().add(rules.getOffset(Instant.MIN).getTotalSeconds());
    for (ZoneOffsetTransition change = rules.nextTransition(Instant.MIN);
        change != null && change.getInstant().isBefore(END);
        change = rules.nextTransition(change.getInstant())) {
      numbers.add(change.toEpochSecond()).add(change.getOffsetAfter().getTotalSeconds());
    }
    return numbers.build().toArray();
  }
}
