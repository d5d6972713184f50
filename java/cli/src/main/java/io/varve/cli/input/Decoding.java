package io.varve.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.varve.cli.console.CommandException;
import java.io.BufferedInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.regex.Pattern;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** Turns a file's bytes into UTF-8 text. The first bytes decide how, and never the name. */
final class Decoding {
  private static final int HEAD_BYTES = 10;
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int LARGEST_ZSTD_WINDOW_LOG = 31;

  private record Foreign(String head, String what, String hint) {}

  private static final String UNPACK = "Unpack it first, or pipe its contents to 'varve load -'.";
  private static final List<Foreign> FOREIGN =
      List.of(
          new Foreign("PAR1", "a Parquet file", "Use 'varve copy' for Parquet."),
          new Foreign("PK\\x03\\x04", "a zip archive or a spreadsheet", UNPACK),
          new Foreign("\\xFD7zXZ", "compressed with xz", UNPACK),
          new Foreign("\\x04\\x22\\x4D\\x18", "compressed with lz4", UNPACK),
          new Foreign("Obj\\x01", "an Avro file", "Convert it to JSON Lines first."));

  private Decoding() {}

  static InputStream toUtf8(InputStream file, String name) throws IOException {
    PushbackInputStream packed = new PushbackInputStream(file, HEAD_BYTES);
    PushbackInputStream text = new PushbackInputStream(unpack(packed), HEAD_BYTES);
    String head = head(text);
    for (Foreign foreign : FOREIGN) {
      if (startsWith(head, foreign.head())) {
        throw CommandException.failure(
            name + " is " + foreign.what() + ", not JSON text", foreign.hint());
      }
    }
    Charset charset = charset(head);
    if (charset.equals(UTF_8)) {
      return text;
    }
    // An explicit decoder reports bad input, whereas a reader that is given only the charset would
    // replace it.
    return ReaderInputStream.builder()
        .setReader(new InputStreamReader(text, charset.newDecoder()))
        .setCharset(UTF_8)
        .get();
  }

  private static InputStream unpack(PushbackInputStream in) throws IOException {
    String head = head(in);
    if (startsWith(head, "\\x1F\\x8B")) {
      // The JDK's class ends silently at a damaged member, or at a pause in a pipe.
      return GzipCompressorInputStream.builder()
          .setInputStream(new BufferedInputStream(in, BUFFER_BYTES))
          .setDecompressConcatenated(true)
          .get();
    } else if (startsWith(head, "\\x28\\xB5\\x2F\\xFD|[\\x50-\\x5F]\\x2A\\x4D\\x18")) {
      return new ZstdInputStreamNoFinalizer(in).setLongMax(LARGEST_ZSTD_WINDOW_LOG);
    } else if (startsWith(head, "BZh[1-9]1AY&SY")) {
      return new BZip2CompressorInputStream(new BufferedInputStream(in, BUFFER_BYTES), true);
    }
    return in;
  }

  /**
   * Detects the charset by the byte-order mark, or else by the zero bytes around JSON's first
   * character, which is ASCII.
   */
  private static Charset charset(String head) {
    if (startsWith(head, "(\\xFF\\xFE|[^\\x00]\\x00)\\x00\\x00")) {
      return Charset.forName("UTF-32LE");
    } else if (startsWith(head, "\\x00\\x00(\\xFE\\xFF|\\x00[^\\x00])")) {
      return Charset.forName("UTF-32BE");
    } else if (startsWith(head, "\\xFF\\xFE|[^\\x00]\\x00")) {
      return UTF_16LE;
    } else if (startsWith(head, "\\xFE\\xFF|\\x00[^\\x00]")) {
      return UTF_16BE;
    }
    return UTF_8;
  }

  /**
   * Peeks at the stream's first bytes, and returns them as a string with one character for each
   * byte.
   */
  private static String head(PushbackInputStream in) throws IOException {
    byte[] head = in.readNBytes(HEAD_BYTES);
    in.unread(head);
    return new String(head, ISO_8859_1);
  }

  private static boolean startsWith(String head, String pattern) {
    return Pattern.compile(pattern).matcher(head).lookingAt();
  }
}
