package io.varve;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.io.OutputStream;
import java.lang.reflect.Method;
import java.util.List;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.arrow.vector.FieldVector;
import org.apache.arrow.vector.VarCharVector;
import org.apache.arrow.vector.VectorSchemaRoot;
import org.apache.arrow.vector.complex.StructVector;
import org.apache.arrow.vector.types.pojo.ArrowType;
import org.apache.arrow.vector.types.pojo.Field;
import org.apache.arrow.vector.types.pojo.FieldType;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.InvocationInterceptor;
import org.junit.jupiter.api.extension.ReflectiveInvocationContext;

/** The deepest inputs that the limits allow, on a thread with little stack. */
@ExtendWith(SmallStackTest.OnSmallStack.class)
class SmallStackTest extends ArrowTest {
  private static final String DEEPEST = objects(1000, "1");

  static final class OnSmallStack implements InvocationInterceptor {
    /**
     * Asked for a quarter of the usual size or more, glibc reuses an ended thread's whole stack.
     */
    private static final int STACK_BYTES = 240 << 10;

    @Override
    public void interceptTestMethod(
        Invocation<Void> test, ReflectiveInvocationContext<Method> method, ExtensionContext context)
        throws Throwable {
      AtomicReference<Throwable> failure = new AtomicReference<>();
      Runnable run =
          () -> {
            try {
              test.proceed();
            } catch (Throwable e) {
              failure.set(e);
            }
          };
      Thread thread = new Thread(null, run, "small stack", STACK_BYTES);
      thread.start();
      thread.join();
      if (failure.get() != null) {
        throw failure.get();
      }
    }
  }

  /** So small a file would infer fewer levels. */
  private static WriteOptions pinning(String paths) {
    return WriteOptions.builder().json("payload").shredding(Shredding.parse(paths + ", *")).build();
  }

  private static String objects(int depth, String innermost) {
    return "{\"a\":".repeat(depth) + innermost + "}".repeat(depth);
  }

  /** One row: a string inside structs, all named {@code a}. */
  private VectorSchemaRoot structs(int depth, String innermost) {
    Field field = Field.nullable("a", ArrowType.Utf8.INSTANCE);
    for (int level = 0; level < depth; level++) {
      field = new Field("a", FieldType.nullable(ArrowType.Struct.INSTANCE), List.of(field));
    }
    FieldVector outermost = field.createVector(allocator);
    FieldVector vector = outermost;
    while (vector instanceof StructVector struct) {
      struct.setIndexDefined(0);
      vector = struct.getChild("a");
    }
    fill((VarCharVector) vector, innermost);
    outermost.setValueCount(1);
    return VectorSchemaRoot.of(outermost);
  }

  @Test
  void aValuePastTheLimitIsRefused() {
    assertThatThrownBy(() -> write(events("[".repeat(10_000)), JSON))
        .hasMessageContaining("limit of 1000 levels");
  }

  @Test
  void theDeepestObjectsAreShreddedAndRead() throws IOException {
    String paths = "$" + ".a".repeat(50) + " variant";
    assertThat(write(events(DEEPEST), pinning(paths)).shredding().get("payload")).isEqualTo(paths);
    assertThat(read(Term.column("payload"))).containsExactly(DEEPEST);
  }

  @Test
  void theDeepestArraysAreShreddedAndRead() throws IOException {
    String inner = "[".repeat(49) + "1.5" + "]".repeat(49);
    assertThat(
            write(events("[" + inner + "]"), pinning("$" + "[*]".repeat(50) + " decimal(9,1)"))
                .shredding()
                .get("payload"))
        .contains("[*]".repeat(50));
    assertThat(read(Term.path("payload", "$[0]", ValueType.STRING))).containsExactly(inner);
  }

  @Test
  void theDeepestColumnHoldsTheDeepestShredding() throws IOException {
    String column = "a" + ".a".repeat(59);
    write(structs(59, DEEPEST), WriteOptions.builder().json(column).build());
    try (VariantReader reader =
        VariantReader.open(file(), ReadRequest.builder().build(), allocator)) {
      assertThat(reader.loadNextBatch()).isTrue();
      FieldVector vector = reader.getVectorSchemaRoot().getVector(0);
      for (int level = 0; level < 59; level++) {
        vector = ((StructVector) vector).getChild("a");
      }
      assertThat(texts(vector)).containsExactly(DEEPEST);
    }
  }

  @Test
  void theDeepestTypedInputIsConverted() {
    try (VectorSchemaRoot batch = structs(159, "x");
        StructVector variants = Variants.fromArrow(batch.getVector(0))) {
      assertThat(texts(variants)).containsExactly(objects(159, "\"x\""));
    }
    try (VectorSchemaRoot batch = structs(160, "x")) {
      assertThatThrownBy(() -> Variants.fromArrow(batch.getVector(0)))
          .hasMessageContaining("limit of 160 levels");
    }
  }

  @Test
  void aStreamThatOverflowsTheStackGetsItsError() throws IOException {
    OutputStream endless =
        new OutputStream() {
          @Override
          public void write(int value) throws IOException {
            write(new byte[] {(byte) value});
          }
        };
    try (VectorSchemaRoot batch = events("1");
        VariantWriter writer = VariantWriter.open(endless, batch.getSchema(), JSON)) {
      assertThatThrownBy(writer::finish).isInstanceOf(StackOverflowError.class);
    }
  }
}
