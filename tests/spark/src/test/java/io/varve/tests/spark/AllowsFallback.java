package io.varve.tests.spark;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Marks a test in which Varve falls back to stock. Every other runs under {@code varve.strict}. */
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
@ExtendWith(AllowsFallback.Lenience.class)
@interface AllowsFallback {
  final class Lenience implements BeforeEachCallback, AfterEachCallback {
    @Override
    public void beforeEach(ExtensionContext context) {
      Sql.setStrict(false);
    }

    @Override
    public void afterEach(ExtensionContext context) {
      Sql.setStrict(true);
    }
  }
}
