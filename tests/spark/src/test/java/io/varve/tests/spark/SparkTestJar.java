package io.varve.tests.spark;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.varve.tests.support.Workload;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.apache.xbean.asm9.ClassReader;
import org.apache.xbean.asm9.ClassVisitor;
import org.apache.xbean.asm9.MethodVisitor;
import org.apache.xbean.asm9.Opcodes;

/**
 * The test jar of this Spark's SQL module, which Maven fetches. It stays off the class path, where
 * its service files would change the session.
 */
final class SparkTestJar {
  private static final Path JAR =
      Workload.ROOT.resolve(
          "tests/spark/target/spark-tests/spark-sql_2.13-%s-tests.jar"
              .formatted(org.apache.spark.package$.MODULE$.SPARK_VERSION()));

  private static ZipFile open;

  private SparkTestJar() {}

  /** The SQL files in and below a folder, by their names within it. */
  static List<String> sqlFiles(String folder) {
    return jar().stream()
        .map(ZipEntry::getName)
        .filter(name -> name.startsWith(folder + "/") && name.endsWith(".sql"))
        .map(name -> name.substring(folder.length() + 1))
        .sorted()
        .toList();
  }

  static String text(String name) {
    return new String(bytes(name), UTF_8);
  }

  /** The string constants of a class's code, in order. Loading it would need Spark's test tools. */
  static List<String> constants(String className) {
    List<String> constants = new ArrayList<>();
    MethodVisitor code =
        new MethodVisitor(Opcodes.ASM9) {
          @Override
          public void visitLdcInsn(Object value) {
            if (value instanceof String text) {
              constants.add(text);
            }
          }
        };
    new ClassReader(bytes(className.replace('.', '/') + ".class"))
        .accept(
            new ClassVisitor(Opcodes.ASM9) {
              @Override
              public MethodVisitor visitMethod(
                  int access, String name, String type, String signature, String[] exceptions) {
                return code;
              }
            },
            0);
    return constants;
  }

  private static byte[] bytes(String name) {
    try (var in = jar().getInputStream(jar().getEntry(name))) {
      return in.readAllBytes();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static synchronized ZipFile jar() {
    try {
      if (open == null) {
        open = new ZipFile(JAR.toFile());
      }
      return open;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
