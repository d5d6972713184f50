package io.varve.spark.internal.formats.paimon;

import io.varve.internal.host.Gate;
import io.varve.paimon.VarvePaimon;
import io.varve.paimon.internal.host.PaimonGate;
import java.util.List;

/** The gate of Paimon's jar, and the hook into it. This is loaded only where that jar is there. */
final class PaimonRuntime {
  static final Gate GATE =
      PaimonGate.of(
          List.of(PaimonFormat.class.getName()),
          name -> name.contains(".paimon."),
          () -> PaimonMembers.missing());

  private PaimonRuntime() {}

  static void install() {
    VarvePaimon.install();
  }
}
