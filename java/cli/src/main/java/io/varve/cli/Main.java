package io.varve.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.cli.console.CommandException;
import io.varve.cli.console.Console;
import io.varve.cli.console.Failures;
import io.varve.cli.console.Interruption;
import io.varve.internal.host.Notices;
import java.io.PrintWriter;
import java.util.List;
import java.util.function.Consumer;
import org.apache.hadoop.fs.FSError;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Help.Ansi;
import picocli.CommandLine.Option;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ScopeType;
import picocli.CommandLine.UnmatchedArgumentException;

/** The {@code varve} command. Its flags are a public interface, and its classes are not. */
@Command(
    name = "varve",
    description = "Writes and reads Variant data in Iceberg, Paimon and Parquet at native speed.",
    synopsisSubcommandLabel = "COMMAND",
    versionProvider = Main.Version.class,
    footerHeading = "%n",
    footer = {
      "A target is iceberg:DIR, paimon:DIR or NAME.parquet. For example:",
      "  varve load events.jsonl iceberg:lake/events",
      "  varve read iceberg:lake/events --select '$.region:string' --limit 10",
      "'varve COMMAND --help' lists a command's flags."
    })
public final class Main {
  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      description = "Show the version.")
  boolean version;

  private Main() {}

  public static void main(String[] arguments) {
    if (arguments.length > 0 && List.of("load", "copy").contains(arguments[0])) {
      Interruption.catchSignals();
    }
    System.exit(run(Console.system(), arguments));
  }

  /** Runs one command, and returns its exit status. */
  public static int run(Console console, String... arguments) {
    CommandLine varve =
        new CommandLine(new Main())
            .addSubcommand(new LoadCommand(console))
            .addSubcommand(new ReadCommand(console))
            .addSubcommand(new InspectCommand(console))
            .addSubcommand(new OptimizeCommand(console))
            .addSubcommand(new CopyCommand(console))
            .setExpandAtFiles(false)
            .setUsageHelpWidth(Math.max(80, Math.min(console.outWidth(), 110)))
            .setCaseInsensitiveEnumValuesAllowed(true)
            .setColorScheme(
                CommandLine.Help.defaultColorScheme(console.outWidth() > 0 ? Ansi.AUTO : Ansi.OFF))
            .setOut(new PrintWriter(console.out(), true, UTF_8))
            .setErr(new PrintWriter(console.err(), true, UTF_8))
            .setParameterExceptionHandler((e, unused) -> report(misuse(e), console))
            .setExecutionExceptionHandler((e, command, parsed) -> report(e, console));
    if (arguments.length == 0) {
      varve.usage(varve.getErr(), Ansi.OFF);
      return CommandException.MISUSED;
    }
    Consumer<String> before = Notices.redirect(notice -> console.note("Note: " + notice));
    try {
      return varve.execute(arguments);
    } catch (LinkageError | OutOfMemoryError | FSError e) {
      // FSError is how Hadoop reports a failed write to a local disk.
      return report(e, console);
    } finally {
      Notices.redirect(before);
    }
  }

  private static CommandException misuse(ParameterException e) {
    String hint = "See '" + e.getCommandLine().getCommandSpec().qualifiedName() + " --help'.";
    String message = e.getMessage();
    if (e instanceof UnmatchedArgumentException unmatched) {
      if (!unmatched.isUnknownOption()) {
        message = "Unexpected argument '" + unmatched.getUnmatched().get(0) + "'";
      }
      if (!unmatched.getSuggestions().isEmpty()) {
        hint = "Did you mean '" + unmatched.getSuggestions().get(0) + "'? " + hint;
      }
    }
    return CommandException.misuse(message, hint);
  }

  private static int report(Throwable failure, Console console) {
    if (System.getenv("VARVE_DEBUG") != null) {
      failure.printStackTrace(console.err());
    }
    if (failure instanceof CommandException known) {
      console.note("varve: " + known.getMessage());
      known.hint().ifPresent(hint -> hint.lines().forEach(line -> console.note("  " + line)));
      return known.status();
    }
    String message = Failures.describe(failure);
    if (message.equals("Broken pipe")) {
      // The reader of our output, such as head, has all that it wants.
      return 0;
    }
    console.note("varve: " + message);
    if (Failures.lacksClass(failure)) {
      console.note("  Name the jars of the catalog or the storage in VARVE_CLASSPATH.");
    } else if (failure instanceof OutOfMemoryError) {
      console.note("  Give Java more memory, as in VARVE_JAVA_OPTS=-Xmx8g.");
    }
    return CommandException.FAILED;
  }

  static final class Version implements CommandLine.IVersionProvider {
    @Override
    public String[] getVersion() {
      String version = Main.class.getPackage().getImplementationVersion();
      return new String[] {"varve " + (version == null ? "(not packaged)" : version)};
    }
  }
}
