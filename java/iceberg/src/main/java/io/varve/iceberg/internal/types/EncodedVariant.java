package io.varve.iceberg.internal.types;

import java.io.Serializable;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.function.ObjIntConsumer;
import org.apache.iceberg.util.ByteBuffers;
import org.apache.iceberg.variants.Serialized;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantMetadata;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;

/**
 * A Variant that is parsed on first access. A row that is only filtered out or written again is
 * never parsed.
 */
final class EncodedVariant implements Variant, Serializable {
  private static final long serialVersionUID = 1L;

  private final byte[] valueBytes;
  private final byte[] metadataBytes;
  private transient volatile Variant parsed;

  EncodedVariant(byte[] valueBytes, byte[] metadataBytes) {
    this.valueBytes = valueBytes;
    this.metadataBytes = metadataBytes;
  }

  static byte[] valueOf(Variant variant) {
    if (variant instanceof EncodedVariant encoded) {
      return encoded.valueBytes;
    }
    VariantValue value = variant.value();
    return value instanceof Serialized serialized
        ? ByteBuffers.toByteArray(serialized.buffer())
        : serialize(value.sizeInBytes(), value::writeTo);
  }

  static byte[] metadataOf(Variant variant) {
    if (variant instanceof EncodedVariant encoded) {
      return encoded.metadataBytes;
    }
    VariantMetadata metadata = variant.metadata();
    return metadata instanceof Serialized serialized
        ? ByteBuffers.toByteArray(serialized.buffer())
        : serialize(metadata.sizeInBytes(), metadata::writeTo);
  }

  @Override
  public VariantMetadata metadata() {
    return parsed().metadata();
  }

  @Override
  public VariantValue value() {
    return parsed().value();
  }

  @Override
  public String toString() {
    return Variant.toString(this);
  }

  private Variant parsed() {
    Variant variant = parsed;
    if (variant == null) {
      VariantMetadata names = Variants.metadata(littleEndian(metadataBytes));
      variant = Variant.of(names, EncodedObject.value(names, littleEndian(valueBytes)));
      parsed = variant;
    }
    return variant;
  }

  /** Serializes as Iceberg's own class, since the JVM that deserializes it may not have Varve. */
  private Object writeReplace() {
    return parsed();
  }

  private static byte[] serialize(int size, ObjIntConsumer<ByteBuffer> writeTo) {
    byte[] bytes = new byte[size];
    writeTo.accept(littleEndian(bytes), 0);
    return bytes;
  }

  private static ByteBuffer littleEndian(byte[] bytes) {
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
