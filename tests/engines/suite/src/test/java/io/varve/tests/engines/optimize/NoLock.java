package io.varve.tests.engines.optimize;

import java.util.Map;
import org.apache.iceberg.LockManager;

/** Iceberg's default lock is the JVM's. Without it, the command races as another process would. */
public final class NoLock implements LockManager {
  @Override
  public boolean acquire(String entity, String owner) {
    return true;
  }

  @Override
  public boolean release(String entity, String owner) {
    return true;
  }

  @Override
  public void initialize(Map<String, String> properties) {}

  @Override
  public void close() {}
}
