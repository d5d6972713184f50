package io.varve.tests.spark.bench;

import java.util.List;

/** The work of one JVM. Its main method takes {@code NAME S3_ENDPOINT FLAG...}. */
record Trial(String title, String spark, Engine engine, int threads, Body body) {
  interface Body {
    void run(Run run) throws Exception;
  }

  public static void main(String[] arguments) throws Exception {
    Options options = Options.parse(List.of(arguments).subList(2, arguments.length));
    Trial trial =
        new Plan(options)
            .trials().stream()
                .filter(each -> each.name().equals(arguments[0]))
                .findFirst()
                .orElseThrow();
    try (Run run = new Run(options, trial, arguments[1])) {
      trial.body.run(run);
      new Results(run.measurements()).write(Results.file(options.folder(), trial));
    }
  }

  String name() {
    return title + " on " + engine;
  }

  boolean isCold() {
    return title.startsWith("cold");
  }

  boolean usesS3() {
    return title.startsWith("s3");
  }
}
