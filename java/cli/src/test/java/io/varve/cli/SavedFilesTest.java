package io.varve.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Named.named;

import com.github.luben.zstd.Zstd;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.commons.compress.compressors.CompressorStreamFactory;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Files as people save them give the same table, or a message that names the cause. */
class SavedFilesTest extends CommandTest {
  private static final String FIRST = "{\"a\":\"é}\\\"\",\"b\":[1,{}]}";
  private static final String SECOND = "{\"a\":\"😀\"}";
  private static final String LINES = FIRST + "\n" + SECOND + "\n";
  private static final String INDENTED =
      "{\n  \"a\": \"é}\\\"\",\n  \"b\": [\n    1,\n    {}\n  ]\n}%s\n{\n  \"a\": \"😀\"\n}\n";
  private static final List<String> ROWS =
      List.of("{\"id\":0,\"payload\":" + FIRST + "}", "{\"id\":1,\"payload\":" + SECOND + "}");

  static Stream<Named<byte[]>> sameRecords() throws IOException {
    return Stream.of(
        named("byte-order mark", utf8("\uFEFF" + LINES)),
        named("joined files with marks", utf8("\uFEFF" + FIRST + "\n\uFEFF" + SECOND)),
        named("UTF-16 with a mark", LINES.getBytes(UTF_16)),
        named("UTF-16 from Windows", ("\uFEFF" + LINES.replace("\n", "\r\n")).getBytes(UTF_16LE)),
        named("UTF-16LE with no mark", LINES.getBytes(UTF_16LE)),
        named("UTF-16BE with no mark", LINES.getBytes(UTF_16BE)),
        named("UTF-32", ("\uFEFF" + LINES).getBytes(Charset.forName("UTF-32LE"))),
        named("UTF-32BE with no mark", LINES.getBytes(Charset.forName("UTF-32BE"))),
        named("CRLF", utf8(LINES.replace("\n", "\r\n"))),
        named("CR", utf8(LINES.replace("\n", "\r"))),
        named("blank lines", utf8("\n \n" + LINES.replace("\n", " \n\t\n"))),
        named("no last newline", utf8(LINES.strip())),
        named("no newline at all", utf8(FIRST + SECOND)),
        named("JSON text sequence", utf8("\u001e" + FIRST + "\n\u001e" + SECOND + "\n")),
        named("indented", utf8(INDENTED.formatted(""))),
        named("array", utf8("[" + FIRST + "," + SECOND + "]")),
        named("indented array", utf8("\uFEFF[\n" + INDENTED.formatted(",").indent(2) + "]\n")),
        named("gzip", packed("gz", utf8(LINES))),
        named("gzip of UTF-16", packed("gz", LINES.getBytes(UTF_16))),
        named("gzip members", join(packed("gz", utf8(FIRST + "\n")), packed("gz", utf8(SECOND)))),
        named("zstd frames", join(Zstd.compress(utf8(FIRST + "\n")), Zstd.compress(utf8(SECOND)))),
        named("bzip2", packed("bzip2", utf8(LINES))));
  }

  @ParameterizedTest
  @MethodSource
  void sameRecords(byte[] bytes) throws IOException {
    varve("load", file("my data", bytes), target("parquet")).succeeded();

    assertThat(read(target("parquet"))).isEqualTo(ROWS);
  }

  @Test
  void aFolderGivesItsVisibleFilesInOrder() throws IOException {
    file("in/2024/b.json.gz", packed("gz", utf8(SECOND)));
    file("in/2023/a.jsonl", FIRST);
    file("in/empty.jsonl", "");
    file("in/only a mark.jsonl", "\uFEFF".getBytes(UTF_16LE));
    file("in/_SUCCESS", "done");
    file("in/.git/HEAD", "ref");
    varve("load", folder.resolve("in"), target("iceberg", "my table")).succeeded();

    assertThat(read(target("iceberg", "my table"))).isEqualTo(ROWS);
  }

  static Stream<Arguments> refused() throws IOException {
    byte[] gzip = packed("gz", utf8(LINES));
    byte[] zstd = Zstd.compress(utf8(LINES));
    return Stream.of(
        Arguments.of("looks like CSV", utf8("id,name\n1,\"a,b\"\n")),
        Arguments.of("looks like CSV", utf8("\"id\";\"name\"\r\n1;a\r\n")),
        Arguments.of("line 2: the text is not UTF-8", "{}\n{\"a\":\"é\"}\n".getBytes(ISO_8859_1)),
        Arguments.of("line 3: the last line is cut off", utf8(LINES + "{\"a\":\"b")),
        Arguments.of("cut off before the end of its array", utf8("[\n" + FIRST + ",\n" + SECOND)),
        Arguments.of("a comma is missing", utf8("[" + FIRST + " " + SECOND + "]")),
        Arguments.of("compressed file is cut off", Arrays.copyOf(gzip, gzip.length - 12)),
        Arguments.of("compressed file is cut off", Arrays.copyOf(zstd, zstd.length - 4)),
        Arguments.of("after a valid .gz stream", join(gzip, utf8("more"))),
        Arguments.of("not the UTF-16", join(LINES.getBytes(UTF_16), new byte[] {'x'})),
        Arguments.of("varve copy", utf8("PAR1....PAR1")),
        Arguments.of("with lz4", packed("lz4-framed", utf8(LINES))));
  }

  @ParameterizedTest
  @MethodSource
  void refused(String cause, byte[] bytes) throws IOException {
    Path file = file("in", bytes);

    assertThat(varve("load", file, target("parquet")).failed(1)).contains(file.toString(), cause);
    assertThat(files()).containsExactly(file);
  }

  @Test
  void aRejectThatIsNotUtf8KeepsItsBytes() throws IOException {
    Path rejects = folder.resolve("rejects");
    Path file = file("in", "1\n\"é\"\n".getBytes(ISO_8859_1));
    varve("load", file, target("parquet"), "--on-error=skip", "--rejects", rejects).succeeded();

    assertThat(Files.readString(rejects)).contains("Latin-1", "\"record_base64\":\"Iuki\"");
  }

  @Test
  void linesKeepsALoneArrayWhole() {
    load("[1,2]\n", target("parquet"), "--lines").succeeded();

    assertThat(read(target("parquet"))).containsExactly("{\"id\":0,\"payload\":[1,2]}");
  }

  private static byte[] utf8(String text) {
    return text.getBytes(UTF_8);
  }

  private static byte[] packed(String codec, byte[] bytes) throws IOException {
    ByteArrayOutputStream packed = new ByteArrayOutputStream();
    try (OutputStream out =
        new CompressorStreamFactory().createCompressorOutputStream(codec, packed)) {
      out.write(bytes);
    }
    return packed.toByteArray();
  }

  private static byte[] join(byte[] first, byte[] second) {
    return ByteBuffer.allocate(first.length + second.length).put(first).put(second).array();
  }
}
