package io.varve.cli.input;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.databind.util.ByteBufferBackedInputStream;
import io.varve.cli.console.CommandException;
import io.varve.cli.console.Text;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.Reader;
import java.io.Writer;
import java.nio.ByteBuffer;
import java.util.Locale;

/**
 * A record that can't be loaded.
 *
 * @param endsFile whether its file ends with it, with not even a newline
 */
public record BadRecord(String file, long line, String reason, ByteBuffer bytes, boolean endsFile) {
  private static final int EXCERPT_WIDTH = 60;
  private static final String SKIP = "--on-error skip loads the other records.";

  InputStream stream() {
    return new ByteBufferBackedInputStream(bytes.duplicate());
  }

  Reader text() {
    return new InputStreamReader(stream(), UTF_8.newDecoder());
  }

  boolean isUtf8() {
    try {
      text().transferTo(Writer.nullWriter());
      return true;
    } catch (IOException e) {
      return false;
    }
  }

  /**
   * Returns the parser's reason, or a likelier explanation if the file is cut off or is not UTF-8.
   */
  String cause() {
    if (isCutOff()) {
      return "the last line is cut off (" + reason + ")";
    }
    return isUtf8() ? reason : "the text is not UTF-8; it may be Latin-1 or Windows-1252";
  }

  private boolean isCutOff() {
    return endsFile && Brackets.isUnfinished(stream());
  }

  /** Returns the error for a load that stops at this record. */
  public CommandException failure() {
    String start =
        UTF_8.decode(bytes.slice(0, Math.min(bytes.limit(), 4 * EXCERPT_WIDTH))).toString();
    String excerpt = Text.clip(Text.printable(start.replaceAll("\\s+", " ")), EXCERPT_WIDTH);
    return CommandException.failure(
        file + ", line " + line + ": " + cause(),
        "The record is: " + excerpt + "\nNothing was committed. " + cure());
  }

  private String cure() {
    if (!isCutOff() && !isUtf8()) {
      return "Convert the file first, as in: iconv -f windows-1252 -t utf-8";
    }
    return reason.toLowerCase(Locale.ROOT).matches("(?s).*(duplicate|twice).*")
        ? "--duplicate-keys last keeps a key's last value."
        : SKIP;
  }
}
