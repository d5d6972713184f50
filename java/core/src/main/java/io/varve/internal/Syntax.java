package io.varve.internal;

import java.util.List;

/** The parsers of types and paths, which are native so that there is one of each. */
public final class Syntax {
  private Syntax() {}

  /** The usual name of a type. */
  public static String typeName(String text) {
    return Native.command("parseType", text, String.class);
  }

  /**
   * The steps of a path: a {@code String} for a key, an {@code Integer} for an index, and null for
   * the {@code []} of a shredded path.
   */
  public static List<?> steps(String path) {
    return Native.command("parsePath", path, List.class);
  }

  /** A key as a step of a path, quoted so that any key works. */
  public static String keyStep(String key) {
    return "['" + key.replace("'", "''") + "']";
  }

  /** Each shredded leaf of a list such as {@code a.b int, c[] string}, with its type, in order. */
  public static List<ShreddedPath> shreddedPaths(String text) {
    return List.of(Native.command("parseShredding", text, ShreddedPath[].class));
  }

  /** A path such as {@code $.c[]}, and the name of its type. */
  public record ShreddedPath(String path, String type) {}
}
