package io.varve.iceberg.internal.format;

import io.varve.VarveException;
import io.varve.internal.host.Closing;
import io.varve.internal.host.Notices;
import io.varve.internal.write.WriteSpec;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.apache.iceberg.FileContent;
import org.apache.iceberg.MetricsConfig;
import org.apache.iceberg.Schema;
import org.apache.iceberg.encryption.EncryptedOutputFile;
import org.apache.iceberg.encryption.NativeEncryptionOutputFile;
import org.apache.iceberg.formats.ModelWriteBuilder;
import org.apache.iceberg.io.FileAppender;
import org.apache.iceberg.io.OutputFile;

/**
 * Passes every setting to the stock builder too, and chooses between the native and the stock
 * writer in {@link #build}.
 */
final class NativeWriteBuilder<D, S> implements ModelWriteBuilder<D, S> {
  private final NativeFormatModel<D, S> model;
  private final EncryptedOutputFile file;
  private final ModelWriteBuilder<D, S> stock;
  private final Map<String, String> properties = new HashMap<>();
  private final Map<String, String> footer = new LinkedHashMap<>();
  private Schema schema;
  private S engineSchema;
  private FileContent content;
  private MetricsConfig metrics = MetricsConfig.getDefault();
  private boolean overwrite;
  private boolean encrypted;

  NativeWriteBuilder(NativeFormatModel<D, S> model, EncryptedOutputFile file) {
    this.model = model;
    this.file = file;
    this.stock = model.stock().writeBuilder(file);
    this.encrypted = file instanceof NativeEncryptionOutputFile;
  }

  @Override
  public ModelWriteBuilder<D, S> schema(Schema newSchema) {
    stock.schema(newSchema);
    schema = newSchema;
    return this;
  }

  @Override
  public ModelWriteBuilder<D, S> engineSchema(S newSchema) {
    stock.engineSchema(newSchema);
    engineSchema = newSchema;
    return this;
  }

  @Override
  public ModelWriteBuilder<D, S> set(String property, String value) {
    stock.set(property, value);
    properties.put(property, value);
    return this;
  }

  @Override
  public ModelWriteBuilder<D, S> meta(String property, String value) {
    stock.meta(property, value);
    footer.put(property, value);
    return this;
  }

  @Override
  public ModelWriteBuilder<D, S> content(FileContent newContent) {
    stock.content(newContent);
    content = newContent;
    return this;
  }

  @Override
  public ModelWriteBuilder<D, S> metricsConfig(MetricsConfig config) {
    stock.metricsConfig(config);
    metrics = config;
    return this;
  }

  @Override
  public ModelWriteBuilder<D, S> overwrite() {
    stock.overwrite();
    overwrite = true;
    return this;
  }

  @Override
  public ModelWriteBuilder<D, S> withFileEncryptionKey(ByteBuffer key) {
    stock.withFileEncryptionKey(key);
    encrypted |= key != null;
    return this;
  }

  @Override
  public ModelWriteBuilder<D, S> withAADPrefix(ByteBuffer prefix) {
    stock.withAADPrefix(prefix);
    encrypted |= prefix != null;
    return this;
  }

  @Override
  public FileAppender<D> build() throws IOException {
    if (content != FileContent.DATA || !model.isNative(schema, properties, this::obstacle)) {
      return stock.build();
    }
    WriteSpec given = new WriteSpec();
    given.footer.putAll(footer);
    // Iceberg stores an unshredded Variant without looking into it.
    given.trustVariants = true;
    OutputFile output = file.encryptingOutputFile();
    WriteProperties options = new WriteProperties(properties);
    NativeFile target;
    try {
      target =
          new NativeFile(
              options.toSpec(schema, given),
              output,
              overwrite ? output::createOrOverwrite : output::create);
    } catch (VarveException e) {
      // A bad value of one of our own properties stays an error.
      Notices.fallBack(options.refusal(schema).orElseThrow(() -> e), properties);
      return stock.build();
    }
    try {
      NativeAppender<D> appender =
          new NativeAppender<>(
              output.location(),
              target,
              model.adapter().buffer(schema, engineSchema),
              written -> FileMetrics.of(written, schema, metrics));
      model.adapter().opened(appender::discard);
      return appender;
    } catch (RuntimeException | Error e) {
      Closing.after(e, target);
      throw e;
    }
  }

  private Optional<String> obstacle() {
    if (encrypted) {
      return Optional.of("the table is encrypted");
    }
    return new WriteProperties(properties).unsupported(schema);
  }
}
