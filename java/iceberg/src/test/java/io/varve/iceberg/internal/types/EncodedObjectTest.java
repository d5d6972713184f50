package io.varve.iceberg.internal.types;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.varve.internal.batch.Kernels;
import io.varve.internal.model.Input;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.arrow.memory.BufferAllocator;
import org.apache.arrow.memory.RootAllocator;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.iceberg.util.SerializationUtil;
import org.apache.iceberg.variants.PhysicalType;
import org.apache.iceberg.variants.Variant;
import org.apache.iceberg.variants.VariantValue;
import org.apache.iceberg.variants.Variants;
import org.junit.jupiter.api.Test;

/** It answers as Iceberg's own object does, on bytes whose values are not in their keys' order. */
class EncodedObjectTest {
  @Test
  void everyFieldIsIcebergs() {
    String wide =
        IntStream.range(0, 300)
            .mapToObj(i -> "\"k" + i + "\":" + i)
            .collect(Collectors.joining(",", "{", "}"));
    String json =
        "{\"z\":{\"long\":\"%s\",\"a\":[{},1]},\"wide\":%s,\"empty\":{},\"late\":{\"y\":1.5,\"\\uE000\":null,\"😀\":true}}";
    try (BufferAllocator allocator = new RootAllocator();
        VarCharVector text = new VarCharVector("json", allocator)) {
      text.setSafe(0, json.formatted("x".repeat(70_000), wide).getBytes(UTF_8));
      text.setValueCount(1);
      try (StructVector encoded =
          Kernels.encode(text, new Kernels.Encode(Input.JSON, false, true, false))) {
        byte[] value = (byte[]) encoded.getChild("value").getObject(0);
        Variant ours =
            new EncodedVariant(value, (byte[]) encoded.getChild("metadata").getObject(0));
        VariantValue theirs =
            Variants.value(ours.metadata(), ByteBuffer.wrap(value).order(ByteOrder.LITTLE_ENDIAN));

        assertThat(ours.value()).isInstanceOf(EncodedObject.class);
        assertSame(ours.value(), theirs);
        Variant copy =
            SerializationUtil.deserializeFromBytes(SerializationUtil.serializeToBytes(ours));
        assertThat(copy.value()).hasToString(theirs.toString()).hasSameClassAs(theirs);
      }
    }
  }

  private static void assertSame(VariantValue ours, VariantValue theirs) {
    assertThat(ours).hasToString(theirs.toString());
    // Iceberg's arrays are equal only to themselves.
    if (!theirs.toString().contains("VariantArray")) {
      assertThat(ours).isEqualTo(theirs).hasSameHashCodeAs(theirs);
    }
    assertThat(bytes(ours)).isEqualTo(bytes(theirs));
    if (theirs.type() == PhysicalType.OBJECT) {
      assertThat(ours.asObject().get("missing")).isNull();
      theirs
          .asObject()
          .fieldNames()
          .forEach(name -> assertSame(ours.asObject().get(name), theirs.asObject().get(name)));
    }
  }

  private static byte[] bytes(VariantValue value) {
    ByteBuffer bytes = ByteBuffer.allocate(1 + value.sizeInBytes()).order(ByteOrder.LITTLE_ENDIAN);
    value.writeTo(bytes, 1);
    return bytes.array();
  }
}
