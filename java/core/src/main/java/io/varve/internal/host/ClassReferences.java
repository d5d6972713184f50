package io.varve.internal.host;

import java.io.DataInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;

/**
 * The classes and members that a class file's constant pool refers to. Class names are written with
 * dots.
 */
record ClassReferences(List<String> classes, List<Member> members) {
  /** A field, a method or a constructor, with its descriptor. */
  record Member(String owner, String name, String descriptor) {}

  private static final int UTF8 = 1;
  private static final int LONG = 5;
  private static final int DOUBLE = 6;
  private static final int CLASS = 7;
  private static final int STRING = 8;
  private static final int FIELD = 9;
  private static final int INTERFACE_METHOD = 11;
  private static final int METHOD_HANDLE = 15;
  private static final int METHOD_TYPE = 16;

  /**
   * Parses the constant pool by hand, since Java 17 has no API for class files and the hosts have
   * no such library in common.
   */
  static ClassReferences read(DataInputStream in) throws IOException {
    in.skipNBytes(8);
    int size = in.readUnsignedShort();
    int[] tags = new int[size];
    int[] first = new int[size];
    int[] second = new int[size];
    String[] texts = new String[size];
    int index = 1;
    while (index < size) {
      int tag = in.readUnsignedByte();
      tags[index] = tag;
      switch (tag) {
        case UTF8 -> texts[index] = in.readUTF();
        case LONG, DOUBLE -> in.skipNBytes(8);
        case METHOD_HANDLE -> in.skipNBytes(3);
        case CLASS, STRING, METHOD_TYPE -> first[index] = in.readUnsignedShort();
        default -> {
          first[index] = in.readUnsignedShort();
          second[index] = in.readUnsignedShort();
        }
      }
      index += tag == LONG || tag == DOUBLE ? 2 : 1;
    }
    ClassReferences found = new ClassReferences(new ArrayList<>(), new ArrayList<>());
    for (int i = 1; i < size; i++) {
      if (tags[i] == CLASS) {
        found.classes.add(texts[first[i]].replace('/', '.'));
      } else if (tags[i] >= FIELD && tags[i] <= INTERFACE_METHOD) {
        String owner = texts[first[first[i]]].replace('/', '.');
        found.members.add(new Member(owner, texts[first[second[i]]], texts[second[second[i]]]));
      }
    }
    return found;
  }
}
