package io.varve.tests.spark;

import static org.assertj.core.api.Assertions.assertThat;

import io.varve.Api;
import java.lang.reflect.Modifier;
import java.util.ArrayList;
import java.util.List;
import java.util.jar.JarFile;
import java.util.zip.ZipEntry;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** The Spark jar holds every module that has an API. */
class ApiTest {
  @Test
  @Tag("paimon")
  void everyPublicTypeOutsideInternalIsMarkedAsApi() throws Exception {
    List<Class<?>> types = new ArrayList<>();
    try (JarFile jar = new JarFile(System.getProperty("varve.spark.jar"))) {
      for (String entry : jar.stream().map(ZipEntry::getName).toList()) {
        if (entry.matches("io/varve/(\\w+/)*\\w+\\.class")
            && !entry.matches(".*/(internal|shaded)/.*")) {
          String name = entry.replace(".class", "").replace('/', '.');
          types.add(Class.forName(name, false, getClass().getClassLoader()));
        }
      }
    }
    assertThat(types)
        .filteredOn(type -> Modifier.isPublic(type.getModifiers()))
        .hasSizeGreaterThan(20)
        .allMatch(type -> type.isAnnotationPresent(Api.class));
  }
}
