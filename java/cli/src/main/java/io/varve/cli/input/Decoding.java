package io.varve.cli.input;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.apache.commons.compress.compressors.CompressorStreamFactory.BZIP2;
import static org.apache.commons.compress.compressors.CompressorStreamFactory.GZIP;
import static org.apache.commons.compress.compressors.CompressorStreamFactory.ZSTANDARD;

import com.fasterxml.jackson.core.io.ContentReference;
import com.fasterxml.jackson.core.io.IOContext;
import com.fasterxml.jackson.core.json.ByteSourceJsonBootstrapper;
import com.github.luben.zstd.ZstdInputStreamNoFinalizer;
import io.varve.cli.console.CommandException;
import java.io.BufferedInputStream;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.PushbackInputStream;
import java.nio.charset.Charset;
import java.util.List;
import org.apache.commons.compress.compressors.CompressorException;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.apache.commons.compress.compressors.bzip2.BZip2CompressorInputStream;
import org.apache.commons.compress.compressors.gzip.GzipCompressorInputStream;
import org.apache.commons.io.input.ReaderInputStream;

/** Turns a file's bytes into UTF-8 text. The first bytes decide how, and never the name. */
final class Decoding {
  private static final int HEAD_BYTES = 12;
  private static final int BUFFER_BYTES = 64 << 10;
  private static final int LARGEST_ZSTD_WINDOW_LOG = 31;

  private record Foreign(String head, String what, String hint) {}

  private static final String UNPACK = "Unpack it first, or pipe its contents to 'varve load -'.";
  private static final List<Foreign> FOREIGN =
      List.of(
          new Foreign("PAR1", "a Parquet file", "Use 'varve copy' for Parquet."),
          new Foreign("PK\3\4", "a zip archive or a spreadsheet", UNPACK),
          new Foreign("\u00FD7zXZ", "compressed with xz", UNPACK),
          new Foreign("\4\"M\30", "compressed with lz4", UNPACK),
          new Foreign("Obj\1", "an Avro file", "Convert it to JSON Lines first."));

  private Decoding() {}

  static InputStream toUtf8(InputStream file, String name) throws IOException {
    PushbackInputStream text =
        new PushbackInputStream(unpack(new PushbackInputStream(file, HEAD_BYTES)), HEAD_BYTES);
    String head = new String(peek(text), ISO_8859_1);
    for (Foreign foreign : FOREIGN) {
      if (head.startsWith(foreign.head())) {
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
    String codec;
    byte[] head = peek(in);
    try {
      codec = CompressorStreamFactory.detect(new ByteArrayInputStream(head));
    } catch (CompressorException notCompressed) {
      return in;
    }
    return switch (codec) {
      // The JDK's gzip ends silently at a damaged member, or at a pause in a pipe.
      case GZIP ->
          GzipCompressorInputStream.builder()
              .setInputStream(new BufferedInputStream(in, BUFFER_BYTES))
              .setDecompressConcatenated(true)
              .get();
      case BZIP2 -> new BZip2CompressorInputStream(new BufferedInputStream(in, BUFFER_BYTES), true);
      // The class of Commons Compress refuses the large windows of zstd --long.
      case ZSTANDARD -> new ZstdInputStreamNoFinalizer(in).setLongMax(LARGEST_ZSTD_WINDOW_LOG);
      default -> in;
    };
  }

  /** Goes by the byte-order mark, or else by the zero bytes around JSON's first character. */
  private static Charset charset(String head) throws IOException {
    // A log that was truncated while it was open starts with zeros, which are not UTF-32.
    if (head.startsWith("\0\0\0\0")) {
      return UTF_8;
    }
    // Jackson looks for a mark only in four bytes or more.
    byte[] padded = (head + "    ").getBytes(ISO_8859_1);
    // The context only receives the answer, so it needs no buffers or limits.
    IOContext context = new IOContext(null, null, null, null, ContentReference.unknown(), false);
    var detector = new ByteSourceJsonBootstrapper(context, padded, 0, padded.length);
    return Charset.forName(detector.detectEncoding().getJavaName());
  }

  private static byte[] peek(PushbackInputStream in) throws IOException {
    byte[] head = in.readNBytes(HEAD_BYTES);
    in.unread(head);
    return head;
  }
}
