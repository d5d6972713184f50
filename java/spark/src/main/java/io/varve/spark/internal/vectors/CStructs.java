package io.varve.spark.internal.vectors;

import io.varve.internal.host.InternalErrorException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.apache.spark.unsafe.Platform;
import org.apache.spark.unsafe.types.UTF8String;

/** Reads the fields of the Arrow C Data structs, on a 64-bit platform. */
final class CStructs {
  private static final int MAX_SIZE = 80;

  private static final int ARRAY_LENGTH = 0;
  private static final int ARRAY_NULL_COUNT = 8;
  private static final int ARRAY_OFFSET = 16;
  private static final int ARRAY_BUFFER_COUNT = 24;
  private static final int ARRAY_CHILD_COUNT = 32;
  private static final int ARRAY_BUFFERS = 40;
  private static final int ARRAY_CHILDREN = 48;
  private static final int ARRAY_DICTIONARY = 56;

  private static final int SCHEMA_FORMAT = 0;
  private static final int SCHEMA_NAME = 8;
  private static final int SCHEMA_CHILD_COUNT = 32;
  private static final int SCHEMA_CHILDREN = 40;
  private static final int SCHEMA_DICTIONARY = 48;

  private CStructs() {}

  /** An empty struct of either kind, which the caller frees. */
  static long allocate() {
    long address = Platform.allocateMemory(MAX_SIZE);
    Platform.setMemory(address, (byte) 0, MAX_SIZE);
    return address;
  }

  static int length(long array) {
    long length = word(array + ARRAY_LENGTH);
    check(length >= 0 && length <= Integer.MAX_VALUE, "has a length that is no int");
    return (int) length;
  }

  static long nullCount(long array) {
    return word(array + ARRAY_NULL_COUNT);
  }

  /** Checks that an array has exactly these parts, at least so many slots, and no offset. */
  static void checkShape(long array, int buffers, int children, boolean encoded, int slots) {
    check(array != 0, "is missing");
    check(word(array + ARRAY_BUFFER_COUNT) == buffers, "has the wrong number of buffers");
    check(word(array + ARRAY_CHILD_COUNT) == children, "has the wrong number of children");
    check((dictionary(array) != 0) == encoded, "is not encoded as its schema says");
    check(word(array + ARRAY_OFFSET) == 0, "has an offset");
    check(length(array) >= slots, "is shorter than its parent");
  }

  static void check(boolean holds, String problem) {
    if (!holds) {
      throw InternalErrorException.of("an Arrow array that Spark is to read " + problem);
    }
  }

  static long buffer(long array, int index) {
    long buffer = element(array + ARRAY_BUFFERS, index);
    check(buffer != 0 || length(array) == 0, "lacks a buffer");
    return buffer;
  }

  static long child(long array, int index) {
    return element(array + ARRAY_CHILDREN, index);
  }

  static long dictionary(long array) {
    return word(array + ARRAY_DICTIONARY);
  }

  static String format(long schema) {
    return text(word(schema + SCHEMA_FORMAT));
  }

  static long schemaChild(long schema, int index) {
    check(index >= 0 && index < childCount(schema), "lacks a field");
    return element(schema + SCHEMA_CHILDREN, index);
  }

  /** The formats of a schema and of all that is in it. */
  static String formats(long schema) {
    long dictionary = schemaDictionary(schema);
    return IntStream.range(0, childCount(schema))
        .mapToObj(i -> formats(schemaChild(schema, i)))
        .collect(
            Collectors.joining(
                ",", format(schema) + "(", dictionary == 0 ? ")" : formats(dictionary) + ")"));
  }

  /** The index of the child that has this name, or -1. */
  static int childIndex(long schema, String name) {
    return IntStream.range(0, childCount(schema))
        .filter(i -> text(word(schemaChild(schema, i) + SCHEMA_NAME)).equals(name))
        .findFirst()
        .orElse(-1);
  }

  /** The schema of the dictionary's values, or 0. */
  static long schemaDictionary(long schema) {
    return word(schema + SCHEMA_DICTIONARY);
  }

  static int childCount(long schema) {
    return (int) word(schema + SCHEMA_CHILD_COUNT);
  }

  private static long element(long pointer, int index) {
    return word(word(pointer) + (long) Long.BYTES * index);
  }

  private static long word(long address) {
    return Platform.getLong(null, address);
  }

  private static String text(long address) {
    int length = 0;
    while (Platform.getByte(null, address + length) != 0) {
      length++;
    }
    return UTF8String.fromAddress(null, address, length).toString();
  }
}
