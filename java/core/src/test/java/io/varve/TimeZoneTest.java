package io.varve;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.zone.ZoneOffsetTransition;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.junit.jupiter.api.Test;

/** Casts follow this JVM's zone database, whatever the system's says. */
class TimeZoneTest extends ArrowTest {
  private static final DateTimeFormatter TEXT = DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss");

  private static final List<Instant> YEARS =
      IntStream.of(1500, 1930, 1960, 2026, 2369, 2370, 2769, 2770, 9990)
          .mapToObj(year -> Instant.parse(year + "-01-01T00:00:00Z"))
          .toList();

  /** Some new years, and both sides of both ends of the next change of the clocks. */
  private static List<LocalDateTime> readings(ZoneId zone) {
    Stream<ZoneOffsetTransition> changes =
        YEARS.stream().map(zone.getRules()::nextTransition).filter(Objects::nonNull);
    return Stream.concat(
            YEARS.stream().map(year -> LocalDateTime.ofInstant(year, ZoneOffset.UTC)),
            changes.flatMap(it -> Stream.of(it.getDateTimeBefore(), it.getDateTimeAfter())))
        .flatMap(reading -> Stream.of(reading.minusSeconds(1), reading))
        .toList();
  }

  private List<String> cast(Stream<String> texts, ValueType type, ZoneId zone) {
    try (VarCharVector strings = strings("v", texts.toArray(String[]::new));
        VectorSchemaRoot batch = VectorSchemaRoot.of(Variants.fromArrow(strings));
        VectorSchemaRoot result =
            Variants.evaluate(batch, select(Term.path("v", "$", type)).timeZone(zone).build())) {
      return texts(result.getVector(0));
    }
  }

  private static List<String> micros(List<LocalDateTime> readings, ZoneId zone) {
    return readings.stream().map(it -> "" + it.atZone(zone).toEpochSecond() * 1_000_000).toList();
  }

  @Test
  void aReadingIsInTheRequestsZone() {
    for (String name : ZoneId.getAvailableZoneIds()) {
      ZoneId zone = ZoneId.of(name);
      List<LocalDateTime> readings = readings(zone);
      assertThat(cast(readings.stream().map(TEXT::format), ValueType.TIMESTAMP, zone))
          .as(name)
          .isEqualTo(micros(readings, zone));
    }
  }

  @Test
  void aReadingMayNameItsZone() {
    for (String name : ZoneId.SHORT_IDS.keySet()) {
      ZoneId zone = ZoneId.of(name, ZoneId.SHORT_IDS);
      List<LocalDateTime> readings = readings(zone);
      Stream<String> texts = readings.stream().map(it -> TEXT.format(it) + " " + name);
      assertThat(cast(texts, ValueType.TIMESTAMP, ZoneOffset.UTC))
          .as(name)
          .isEqualTo(micros(readings, zone));
    }
    Stream<String> unknown = Stream.of("2026-01-01 00:00:00 asia/tokyo", "2026-01-01 00:00:00 x\0");
    assertThat(cast(unknown, ValueType.TIMESTAMP, ZoneOffset.UTC)).containsExactly(null, null);
  }
}
