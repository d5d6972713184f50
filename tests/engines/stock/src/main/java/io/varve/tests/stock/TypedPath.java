package io.varve.tests.stock;

import java.util.List;
import java.util.regex.Pattern;

/** A path of plain keys and indexes, and Spark's name of the type to read it as. */
public record TypedPath(String path, String type) {
  private static final Pattern STEP = Pattern.compile("\\.(\\w+)|\\[(\\d+)]");

  static TypedPath parse(String text) {
    int colon = text.lastIndexOf(':');
    return new TypedPath(text.substring(0, colon), text.substring(colon + 1));
  }

  /** A {@code String} for each key, and an {@code Integer} for each index. */
  List<Object> steps() {
    return STEP.matcher(path)
        .results()
        .<Object>map(step -> step.group(1) != null ? step.group(1) : Integer.valueOf(step.group(2)))
        .toList();
  }

  @Override
  public String toString() {
    return path + ":" + type;
  }
}
