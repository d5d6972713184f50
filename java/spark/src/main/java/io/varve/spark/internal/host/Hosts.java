package io.varve.spark.internal.host;

import io.varve.iceberg.internal.rows.IcebergGate;
import io.varve.internal.host.Gate;
import io.varve.internal.host.Library;
import io.varve.paimon.internal.hook.PaimonGate;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** The gates of Spark, and of the table formats in it. */
public final class Hosts {
  private static final String HERE = "io.varve.spark.internal.";
  private static final Pattern OF_ICEBERG = Pattern.compile("(?i).*\\.iceberg.*");
  private static final Pattern OF_PAIMON = Pattern.compile("(?i).*\\.(varve)?paimon.*");

  // A lambda names only a class of ours, which is not loaded until the gate has checked its links.
  public static final Gate SPARK =
      new Gate(
              "Spark",
              "4.0 to 4.3",
              org.apache.spark.package$.MODULE$::SPARK_VERSION,
              List.of(HERE + "Extensions", HERE + "Hooks", HERE + "procedures.Procedures"),
              name -> !OF_ICEBERG.matcher(name).matches() && !OF_PAIMON.matcher(name).matches())
          .withReflection(() -> Shim.missing());

  private Hosts() {}

  /** Why this driver or executor must leave all its work to stock, if it must. */
  public static Optional<String> obstacle() {
    return SPARK.obstacle().or(Library::failure);
  }

  /** Only for a format that is there. */
  public static Gate of(Format format) {
    return format == Format.ICEBERG ? WithIceberg.GATE : WithPaimon.GATE;
  }

  private static final class WithIceberg {
    static final Gate GATE =
        IcebergGate.of(
                List.of(
                    HERE + "scan.IcebergSource",
                    HERE + "write.IcebergRows",
                    HERE + "procedures.IcebergTable"),
                OF_ICEBERG.asMatchPredicate().and(name -> !name.contains(".flink.")))
            .withReflection(() -> IcebergMembers.missing());
  }

  private static final class WithPaimon {
    static final Gate GATE =
        PaimonGate.of(
            List.of(
                HERE + "scan.PaimonSource",
                HERE + "procedures.PaimonTable",
                "io.varve.paimon.VarvePaimon"),
            OF_PAIMON.asMatchPredicate());
  }
}
