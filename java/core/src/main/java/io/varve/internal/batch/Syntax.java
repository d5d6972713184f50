package io.varve.internal.batch;

import io.varve.internal.jni.Native;
import io.varve.internal.model.ColumnType;
import io.varve.internal.model.Step;
import java.util.List;
import java.util.stream.Stream;

/**
 * Parses types and paths. It calls native code, so that Java and Rust share one parser for each.
 */
public final class Syntax {
  private Syntax() {}

  /** Returns the canonical name of a type. */
  public static String typeName(String text) {
    return Native.command("parseType", text, String.class);
  }

  public static List<Step> steps(String path) {
    return Stream.of(Native.command("parsePath", path, Object[].class)).map(Syntax::step).toList();
  }

  private static Step step(Object json) {
    if (json instanceof Number index) {
      return new Step.Index(index.intValue());
    }
    return json instanceof String key ? new Step.Key(key) : new Step.Elements();
  }

  /**
   * Parses a list such as {@code $.a.b int, $.c[*] string} into its shredded leaves and their
   * types, in order.
   */
  public static List<ShreddedPath> shreddedPaths(String text) {
    return List.of(Native.command("parseShredding", text, ShreddedPath[].class));
  }

  /** Returns the canonical spelling of each path in a list such as {@code $.a.b, $.c[*]}. */
  public static List<String> paths(String list) {
    return List.of(Native.command("parsePaths", list, String[].class));
  }

  /** Returns the canonical spelling of a path that can be shredded. */
  public static String shreddedPath(String path) {
    return paths(path).get(0);
  }

  /** A path such as {@code $.c[*]}, and its type. */
  public record ShreddedPath(String path, ColumnType type) {}
}
