package io.varve.internal;

import com.fasterxml.jackson.annotation.JsonInclude;
import com.fasterxml.jackson.databind.ObjectMapper;
import io.varve.VarveException;
import java.io.IOException;

/** Options and results cross the JNI boundary as JSON. */
final class Json {
  @SuppressWarnings("deprecation") // Its successor is not in the Jackson that Spark ships.
  private static final ObjectMapper MAPPER =
      new ObjectMapper().setSerializationInclusion(JsonInclude.Include.NON_NULL);

  private Json() {}

  static byte[] write(Object value) {
    try {
      return MAPPER.writeValueAsBytes(value);
    } catch (IOException e) {
      throw new VarveException("Can't pass the options to native code: " + e.getMessage(), e);
    }
  }

  static <T> T read(byte[] json, Class<T> type) {
    try {
      return MAPPER.readValue(json, type);
    } catch (IOException e) {
      throw new VarveException("The native library doesn't match this jar", e);
    }
  }
}
