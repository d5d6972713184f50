package io.varve.tests.engines;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.Stream;

/** Values at the edges of every cast, and the types and zones to cast them with. */
final class EdgeValues {
  static final List<String> SCALAR_TYPES =
      words(
          """
          boolean tinyint smallint int bigint float double decimal(5,2) decimal(9,0) decimal(18,4)
          decimal(38,0) decimal(38,18) decimal(38,38) date timestamp timestamp_ntz string binary
          """);

  /** With gaps and overlaps, a half-hour shift, a skipped day, and a fixed offset. */
  static final List<ZoneId> ZONES =
      words("UTC America/Los_Angeles Australia/Lord_Howe Pacific/Apia America/Sao_Paulo +05:45")
          .stream()
          .map(ZoneId::of)
          .toList();

  private static final List<String> INTEGERS =
      words(
          """
          0 1 -1 2 100 127 128 -128 -129 999 1000 32767 32768 -32769 16777217 999999999 1000000000
          1700000000 2147483647 2147483648 -2147483648 -2147483649 5000000000 9007199254740993
          9223372036854 9223372036855 -9223372036855 9223372036854775807 -9223372036854775808
          """);

  private static final List<String> DECIMALS =
      words(
          """
          0.0 0.5 -0.5 1.0 1.10 1.5 2.5 2.50 -2.5 0.005 0.0049 100.00 127.9 128.0 -128.9 999.994
          999.995 0.0000001 0.00000000000000000000000000000000000001 0.1234567890123456789
          1700000000.1234567 -0.0000005 2147483647.9 -2147483648.9 9223372036854775807.5
          9223372036854775808 -9223372036854775809 1000000000000000000000 16777217.000000001
          99999999999999999999999999999999999999 0.99999999999999999999999999999999999999
          """);

  private static final List<String> FLOATING =
      words(
          """
          0.0 -0.0 0.1 0.5 -0.5 1.0 1.005 2.5 -2.5 2.675 100 127.99 128 -128.99 999.995 0.001 0.0001
          9999999 1e7 123456789.125 2147483647.5 2147483648 -2147483648.5 -2147483649 1e15 1e21 1e22
          9.223372036854775807e18 -9.223372036854775808e18 9.3e18 9.223372036854775e12 1e38 3.5e38
          1700000000.1234567 -1e-7 1e-45 4.9e-324 1.7976931348623157e308 NaN Infinity -Infinity
          """);

  private static final List<String> MOMENTS =
      words(
          """
          1970-01-01T00:00:00 1969-12-31T23:59:59.999999 1969-12-31T23:59:58.5 2024-02-29T12:34:56.12
          2024-03-10T02:30:00 2024-03-10T10:00:00 2024-11-03T01:30:00 2024-11-03T09:30:00
          2011-12-30T12:00:00 2018-11-04T00:00:00 2024-10-06T02:15:00 2024-04-07T01:45:00
          2038-01-19T03:14:08 2100-07-01T00:00:00 2500-07-01T00:00:00 1883-11-18T12:00:00
          1582-10-10T00:00:00 0001-01-01T00:00:00 0000-06-01T00:00:00 -0044-03-15T12:00:00
          9999-12-31T23:59:59.999999 +10000-01-01T00:00:00 +200000-01-01T00:00:00.000001
          """);

  private static final String TEXTS =
      """
      | |a|é😀|null|"q"|true|TRUE| t |f|yes|No|y|n|on|off|tru|01|00
      +1|-0|+|-|.|1.|.5|-.5|+.5| 12 |\t12\r|\u000112\u007f|\u00a012|1 2|1,000|1_000|0x10|0x1p3|１２|٣
      1e3|1E+3|1e-3|1e|e1|1e400|1e-400|1e40|1e2147483648|1d|1.5f|1D|1L|1.5.2|--1|1e3.0|0e50
      000000000000000000000000000000000000000001|1.000000000000000000000000000000000000000005
      nan|NAN|+NaN|-NaN|inf|+inf|-INF|infinity|+Infinity|-infinity| Infinity |infinit
      2024|2024-2|2024-02|2024-2-9|2024-02-29|2023-02-29|2024-13-01|2024-00-10|2024-02-30|24-02-29
      20240229|02024-02-29|+2024-02-29|-2024-02-29|2024/02/29|2024-002-01|2024-02-|2024-|999-01-01
      123456-01-01|1234567-01-01|5881580-07-11|5881580-07-12|12345678-01-01|294247-01-10|294248-01-01
      2024-02-29T|2024-02-29 |2024-02-29Tjunk|2024-02-29 junk|2024-02-29junk|2024-02 10:00| 2024-02-29\t
      2024-02-29 1|2024-02-29 1:2|2024-02-29 1:2:3|2024-02-29T01:02:03.|2024-02-29t01:02:03
      2024-02-29 01:02:03.1|2024-02-29 01:02:03.123456789|2024-02-29 01:02:03.9999999|2024-02-29  01:02
      2024-02-29 24:00:00|2024-02-29 23:60:00|2024-02-29 23:59:60|2024-02-29 001:02:03|2024-02-29 01:
      2024-02-29T01:02:03Z|2024-02-29T01:02:03z|2024-02-29T01:02Z|2024-02-29Z|2024-02-29T01:02:03.5Z
      2024-02-29 01:02:03+1|2024-02-29 01:02:03+01|2024-02-29 01:02:03-0130|2024-02-29 01:02:03+1:30
      2024-02-29 01:02:03+01:3|2024-02-29 01:02:03 +01:30:15|2024-02-29 01:02:03+18:00
      2024-02-29 01:02:03+18:01|2024-02-29 01:02:03+013015|2024-02-29 01:02:03.25-08:00
      2024-02-29 01:02:03 UTC|2024-02-29 01:02:03UTC+3|2024-02-29 01:02:03 GMT-01:00
      2024-02-29 01:02:03 UT|2024-07-01 01:02:03 PST|2024-07-01 01:02:03 EST|2024-07-01 01:02:03 CET
      2024-07-01 01:02:03 IST|2024-07-01 01:02:03 PDT|2024-07-01 01:02:03 Europe/Berlin
      2024-07-01 01:02:03 europe/berlin|2024-07-01 01:02:03 Mars/Base|2024-07-01 01:02:03 Etc/GMT+5
      2024-03-31 02:30:00 Europe/Berlin|2024-10-27 02:30:00 Europe/Berlin|2024-02-29 01:02:03 utc
      epoch|now|today|00010203-0405-0607-0809-0a0b0c0d0e0f
      """;

  private EdgeValues() {}

  private static List<String> words(String text) {
    return List.of(text.strip().split("\\s+", -1));
  }

  static List<Object> all() {
    List<Object> values = new ArrayList<>();
    add(values, INTEGERS, Long::valueOf);
    add(values, DECIMALS, BigDecimal::new);
    add(values, FLOATING, Double::valueOf);
    add(values, FLOATING, Float::valueOf);
    add(values, MOMENTS, LocalDateTime::parse);
    add(values, MOMENTS, text -> LocalDateTime.parse(text).toInstant(ZoneOffset.UTC));
    add(values, MOMENTS, text -> LocalDateTime.parse(text).toLocalDate());
    Stream.of(INTEGERS, DECIMALS, FLOATING, MOMENTS).forEach(values::addAll);
    values.addAll(Arrays.asList(TEXTS.stripTrailing().split("[|\n]", -1)));
    values.addAll(
        Arrays.asList(true, false, null, new UUID(0x0001020304050607L, 0xf8090a0b0c0d0e0fL)));
    values.addAll(List.of(new byte[0], "12".getBytes(UTF_8), "größe".getBytes(UTF_8)));
    // Each once more in an array, whose cast to a string prints it as JSON.
    values.addAll(values.stream().map(Collections::singletonList).toList());
    values.addAll(List.of(List.of(), Map.of(), Map.of("k\"\n\u0001\u007f\u2028", Map.of("", 1L))));
    return values;
  }

  private static void add(List<Object> values, List<String> texts, Function<String, Object> parse) {
    texts.stream().map(parse).forEach(values::add);
  }

  /** Numbers and moments of every size, whose printing and rounding have no list of edges. */
  static List<Object> random(Random random, int count) {
    List<Object> values = new ArrayList<>();
    for (int i = 0; i < count; i++) {
      BigDecimal decimal =
          new BigDecimal(new BigInteger(1 + random.nextInt(126), random), random.nextInt(39));
      BigDecimal signed = random.nextBoolean() ? decimal : decimal.negate();
      Instant instant = Instant.EPOCH.plusMillis(random.nextLong() >> (18 + random.nextInt(10)));
      values.addAll(
          List.of(
              random.nextLong() >> random.nextInt(64),
              Double.longBitsToDouble(random.nextLong()),
              Float.intBitsToFloat(random.nextInt()),
              signed,
              signed.doubleValue(),
              signed.floatValue(),
              signed.toString(),
              instant,
              instant.toString(),
              LocalDateTime.ofInstant(instant, ZoneOffset.UTC),
              LocalDate.ofInstant(instant, ZoneOffset.UTC)));
    }
    return values;
  }
}
