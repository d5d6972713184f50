package io.varve.iceberg.internal.host;

import io.varve.VarveException;
import java.lang.reflect.Method;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.iceberg.TableProperties;
import org.apache.iceberg.common.DynFields;
import org.apache.iceberg.formats.FormatModel;
import org.apache.iceberg.formats.FormatModelRegistry;
import org.apache.iceberg.types.Type;

/**
 * All that this module reaches in Iceberg by reflection. The {@link IcebergGate} asks what is
 * missing, so no call here fails for lack of a member.
 */
public final class IcebergInternals {
  private IcebergInternals() {}

  static List<String> missing() {
    try {
      registry();
      return List.of();
    } catch (NoSuchMethodException e) {
      return List.of("the registry of formats (" + e + ")");
    }
  }

  static List<String> missingForFlink() throws ReflectiveOperationException {
    flinkConverter();
    return List.of();
  }

  /** The private map behind Iceberg's registry of format models. */
  @SuppressWarnings("unchecked") // The registry declares the map with this type.
  public static Map<Object, FormatModel<?, ?>> models() {
    try {
      return (Map<Object, FormatModel<?, ?>>) registry().invoke(null);
    } catch (ReflectiveOperationException e) {
      throw new LinkageError(e.getMessage(), e);
    }
  }

  /** Flink's {@code LogicalType} for one of Iceberg's types. */
  public static Object flinkType(Type type) {
    try {
      return flinkConverter().invoke(null, type);
    } catch (ReflectiveOperationException e) {
      throw new VarveException("Iceberg can't give Flink's type for " + type, e);
    }
  }

  /** The values of the constants in the running Iceberg's {@code TableProperties}. */
  public static Stream<String> tablePropertyConstants() {
    return Stream.of(TableProperties.class.getFields())
        .map(field -> DynFields.builder().impl(TableProperties.class, field.getName()))
        .map(field -> String.valueOf(field.<Object>buildStatic().get()));
  }

  private static Method registry() throws NoSuchMethodException {
    Method models = FormatModelRegistry.class.getDeclaredMethod("models");
    models.setAccessible(true);
    return models;
  }

  /** Each version of Flink has its own build of Iceberg's connector, so none is linked to. */
  private static Method flinkConverter() throws ReflectiveOperationException {
    return Class.forName("org.apache.iceberg.flink.FlinkSchemaUtil")
        .getMethod("convert", Type.class);
  }
}
