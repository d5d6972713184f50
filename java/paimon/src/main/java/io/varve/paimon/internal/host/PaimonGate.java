package io.varve.paimon.internal.host;

import io.varve.internal.host.Gate;
import java.util.List;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.paimon.format.FileFormat;

/** The versions of Paimon that Varve can run in. */
public final class PaimonGate {
  public static final Gate FORMAT =
      of(
          List.of("io.varve.paimon.internal.hook.NativeFormatFactory"),
          name -> name.startsWith("io.varve.paimon."),
          List::of);

  private PaimonGate() {}

  /**
   * A gate for an engine's own classes that call Paimon. {@code reflected} lists what they miss.
   */
  public static Gate of(
      List<String> roots, Predicate<String> follow, Supplier<List<String>> reflected) {
    return new Gate(
        "Paimon",
        "2.1",
        () -> FileFormat.class.getPackage().getImplementationVersion(),
        roots,
        follow,
        () -> Stream.concat(PaimonInternals.missing().stream(), reflected.get().stream()).toList());
  }
}
