package io.varve.tests.engines;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.math.BigDecimal;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.IntStream;

/**
 * Documents that mostly follow one random outline, with a shredding and paths for it. Leaves rise
 * with the row and stray only in some runs of rows, so that statistics can skip and must not
 * always.
 */
final class RandomDocuments {
  private static final List<String> KEYS = List.of("a", "b", "A", "x y", "k.d", "é", "value");
  private static final List<Object> EDGES = EdgeValues.all();
  private static final int MAX_DEPTH = 3;
  private static final int RUN = 48;

  /** An object has fields, an array an element, and a leaf a type. */
  private record Outline(Map<String, Outline> fields, Outline element, String type) {}

  private final Random random;
  private final Outline root;
  private double strayChance;

  RandomDocuments(Random random) {
    this.random = random;
    this.root = outline(0);
  }

  <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }

  private Outline outline(int depth) {
    int roll = random.nextInt(10);
    if (depth < MAX_DEPTH && roll < (depth == 0 ? 8 : 3)) {
      Map<String, Outline> fields = new LinkedHashMap<>();
      for (int i = random.nextInt(4); i >= 0; i--) {
        fields.put(pick(KEYS), outline(depth + 1));
      }
      return new Outline(fields, null, null);
    }
    return depth < MAX_DEPTH && roll == 9
        ? new Outline(null, outline(depth + 1), null)
        : new Outline(null, null, pick(EdgeValues.SCALAR_TYPES));
  }

  Object document(int row) {
    if (row % RUN == 0) {
      strayChance = pick(List.of(0.0, 0.0, 0.02, 0.3));
    }
    return value(root, row);
  }

  private Object value(Outline outline, int row) {
    if (random.nextDouble() < strayChance) {
      return random.nextInt(3) == 0 ? value(outline(MAX_DEPTH - 1), row) : pick(EDGES);
    } else if (outline.fields() != null) {
      Map<String, Object> object = new LinkedHashMap<>();
      outline.fields().forEach((key, field) -> addField(object, key, field, row));
      return object;
    } else if (outline.element() != null) {
      return IntStream.range(0, random.nextInt(4))
          .mapToObj(i -> value(outline.element(), row))
          .toList();
    }
    return leaf(outline.type(), row - 100L + random.nextInt(8));
  }

  private void addField(Map<String, Object> object, String key, Outline field, int row) {
    int roll = random.nextInt(20);
    if (roll > 1) {
      object.put(key, value(field, row));
    } else if (roll == 1 && strayChance > 0) {
      object.put(pick(KEYS), null);
    }
  }

  private static Object leaf(String type, long n) {
    return switch (type) {
      case "boolean" -> n > 0;
      case "tinyint" -> n / 3;
      case "smallint" -> n;
      case "decimal(9,0)" -> BigDecimal.valueOf(n);
      case "int" -> n * 300;
      case "bigint" -> n * 20_000_001;
      case "decimal(38,0)" -> BigDecimal.valueOf(n * 20_000_001);
      case "float" -> n / 7f;
      case "double" -> n / 3d;
      case "date" -> LocalDate.of(2024, 3, 10).plusDays(n);
      case "timestamp" -> Instant.parse("2024-11-03T09:00:00Z").plusSeconds(n * 200);
      case "timestamp_ntz" -> LocalDateTime.parse("2024-03-10T02:00:00").plusSeconds(n * 200);
      case "string" -> Long.toString(n);
      case "binary" -> Long.toString(n).getBytes(UTF_8);
      case "decimal(38,38)" -> BigDecimal.valueOf(n, 4);
      default -> BigDecimal.valueOf(n * 25, 2);
    };
  }

  /** Most of the outline's leaves, some with another type; or inferred, or none. */
  String shredding() {
    List<String> leaves = new ArrayList<>();
    addLeaves(root, "$", leaves);
    int roll = random.nextInt(10);
    if (roll < 2 || leaves.isEmpty()) {
      return roll == 0 ? "none" : "auto";
    }
    return String.join(", ", leaves) + (roll == 2 ? ", *" : "");
  }

  private void addLeaves(Outline outline, String path, List<String> leaves) {
    if (outline.fields() != null) {
      outline.fields().forEach((key, field) -> addLeaves(field, path + "['" + key + "']", leaves));
    } else if (outline.element() != null) {
      addLeaves(outline.element(), path + "[]", leaves);
    } else if (random.nextInt(5) > 0) {
      leaves.add(path + " " + typeNear(outline));
    }
  }

  private String typeNear(Outline outline) {
    return outline.type() != null && random.nextInt(4) > 0
        ? outline.type()
        : pick(EdgeValues.SCALAR_TYPES);
  }

  /** A path and a type to read it as. */
  record Extraction(String path, String type) {}

  /** Usually a leaf of the outline, but also a subtree, or a step off the outline. */
  Extraction extraction() {
    Outline at = root;
    StringBuilder path = new StringBuilder("$");
    while (at.type() == null && random.nextInt(8) > 0) {
      if (at.element() != null) {
        path.append('[').append(random.nextInt(3)).append(']');
        at = at.element();
      } else {
        String key = pick(List.copyOf(at.fields().keySet()));
        path.append(key.matches("\\w+") ? "." + key : "[\"" + key + "\"]");
        at = at.fields().get(key);
      }
    }
    if (random.nextInt(10) == 0) {
      path.append(random.nextBoolean() ? "[0]" : "['" + pick(KEYS) + "']");
    }
    boolean asString = at.type() == null && random.nextBoolean();
    return new Extraction(
        path.toString(),
        asString ? "string" : random.nextBoolean() ? typeNear(at) : typeNear(root));
  }
}
