package io.varve.internal.host;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.function.Predicate;

/**
 * Finds what Varve's classes use and a host lacks. The JVM links a call only when it is first made,
 * which would be in the middle of a query.
 */
final class Linkage {
  private static final String OURS = "io.varve.";

  private final ClassLoader loader = Linkage.class.getClassLoader();
  private final Set<Object> seen = new HashSet<>();
  private final SortedSet<String> missing = new TreeSet<>();

  private Linkage() {}

  /**
   * Returns the classes and members that the host lacks. It checks {@code roots}, and every class
   * of Varve's that they reach and that passes {@code follow}.
   */
  static SortedSet<String> missing(List<String> roots, Predicate<String> follow) {
    Linkage linkage = new Linkage();
    Deque<String> left = new ArrayDeque<>(roots);
    while (!left.isEmpty()) {
      String name = left.remove();
      if (linkage.seen.add(name)) {
        ClassReferences used = linkage.read(name);
        linkage.checkOwn(name, used);
        for (String other : used.classes()) {
          if (!other.startsWith(OURS)) {
            linkage.checkForeign(other, used);
          } else if (follow.test(other)) {
            left.add(other);
          }
        }
      }
    }
    return linkage.missing;
  }

  private ClassReferences read(String name) {
    try (InputStream file = loader.getResourceAsStream(name.replace('.', '/') + ".class")) {
      return ClassReferences.read(
          new DataInputStream(new BufferedInputStream(Objects.requireNonNull(file, name))));
    } catch (IOException e) {
      throw new UncheckedIOException("Can't read Varve's class " + name, e);
    }
  }

  /**
   * Checks one of Varve's own classes, which may inherit members from a host's class and must
   * implement its abstract methods.
   */
  private void checkOwn(String name, ClassReferences used) {
    try {
      Class<?> type = Class.forName(name, false, loader);
      if (extendsHost(type)) {
        checkMembers(type, used);
        for (Method method : type.getMethods()) {
          if (Modifier.isAbstract(method.getModifiers())
              && !Modifier.isAbstract(type.getModifiers())) {
            missing.add("an implementation of " + method);
          }
        }
      }
    } catch (ClassNotFoundException | LinkageError e) {
      missing.add(e.getMessage().lines().findFirst().orElse(name).replace('/', '.'));
    }
  }

  private static boolean extendsHost(Class<?> type) {
    return type != null
        && !type.getName().startsWith("java.")
        && (!type.getName().startsWith(OURS)
            || extendsHost(type.getSuperclass())
            || List.of(type.getInterfaces()).stream().anyMatch(Linkage::extendsHost));
  }

  private void checkForeign(String name, ClassReferences used) {
    if (!name.startsWith("java.") && !name.startsWith("[")) {
      try {
        checkMembers(Class.forName(name, false, loader), used);
      } catch (ClassNotFoundException | LinkageError e) {
        missing.add(name);
      }
    }
  }

  private void checkMembers(Class<?> owner, ClassReferences used) {
    for (ClassReferences.Member member : used.members()) {
      if (member.owner().equals(owner.getName()) && seen.add(member) && !exists(owner, member)) {
        missing.add(member.owner() + "." + member.name());
      }
    }
  }

  private boolean exists(Class<?> owner, ClassReferences.Member member) {
    MethodHandles.Lookup lookup = MethodHandles.lookup();
    try {
      boolean field = !member.descriptor().startsWith("(");
      MethodType type =
          MethodType.fromMethodDescriptorString((field ? "()" : "") + member.descriptor(), loader);
      if (field) {
        lookup.findGetter(owner, member.name(), type.returnType());
      } else if (member.name().equals("<init>")) {
        lookup.findConstructor(owner, type);
      } else {
        lookup.findVirtual(owner, member.name(), type);
      }
      return true;
    } catch (IllegalAccessException e) {
      // The member exists but is static or protected, unless the cause is that its class can't be
      // linked at all.
      return e.getCause() == null || e.getCause() instanceof IncompatibleClassChangeError;
    } catch (NoSuchMethodException | NoSuchFieldException | TypeNotPresentException e) {
      return false;
    }
  }
}
