package io.varve.paimon.internal.host;

import java.lang.reflect.Field;
import java.util.List;
import org.apache.paimon.factories.FormatFactoryUtil;
import org.apache.paimon.format.FileFormatFactory;
import org.apache.paimon.fs.SeekableInputStream;
import org.apache.paimon.shade.caffeine2.com.github.benmanes.caffeine.cache.Cache;

/**
 * All that Varve reaches in Paimon by reflection. The {@link PaimonGate} asks what is missing, so
 * no call here fails for lack of a member.
 */
public final class PaimonInternals {
  private static final String HADOOP_STREAM =
      "org.apache.paimon.fs.hadoop.HadoopFileIO$HadoopSeekableInputStream";

  private PaimonInternals() {}

  static List<String> missing() {
    try {
      factories();
      return List.of();
    } catch (ClassCastException | LinkageError e) {
      return List.of("the cache of formats (" + e + ")");
    }
  }

  /** Paimon's private cache of the format factories of each class loader. */
  @SuppressWarnings("unchecked") // A cache of another class fails the cast.
  public static Cache<ClassLoader, List<FileFormatFactory>> factories() {
    try {
      return (Cache<ClassLoader, List<FileFormatFactory>>)
          read(FormatFactoryUtil.class, "FACTORIES", null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.toString(), e);
    }
  }

  /**
   * Returns the Hadoop stream inside Paimon's wrapper, or null. The wrapper hides Hadoop's ranged
   * reads, without which S3A would fetch on to the end of the file. Reads work without it, so the
   * gate doesn't ask for it.
   */
  static Object hadoopStream(SeekableInputStream stream) {
    try {
      Class<?> type = stream.getClass();
      return type.getName().equals(HADOOP_STREAM) ? read(type, "in", stream) : null;
    } catch (ReflectiveOperationException inAnotherVersion) {
      return null;
    }
  }

  private static Object read(Class<?> type, String name, Object target)
      throws ReflectiveOperationException {
    Field field = type.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(target);
  }
}
