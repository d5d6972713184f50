import io.varve.spark.internal.formats.Formats;
import io.varve.spark.internal.host.Hosts;

/** Prints what Varve uses and the class path lacks: of Spark, and of each format that is named. */
class Links {
  public static void main(String[] formats) {
    Hosts.SPARK.missing().forEach(System.out::println);
    for (String name : formats) {
      Formats.find(format -> format.title().equalsIgnoreCase(name))
          .orElseThrow()
          .gate()
          .missing()
          .forEach(System.out::println);
    }
  }
}
