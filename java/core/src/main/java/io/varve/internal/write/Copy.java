package io.varve.internal.write;

import io.varve.internal.batch.NativeBatch;
import io.varve.internal.model.Column;
import java.util.Arrays;
import java.util.Map;

/**
 * Some rows of a batch whose Variants are still in another file, for {@link NativeWriter#copy}.
 *
 * @param positions each row's position in that file. The positions must ascend
 * @param sources maps the name of each copied column to the column that it is copied from
 */
public record Copy(
    NativeBatch batch,
    int[] rows,
    long[] positions,
    ReferencedFile file,
    Map<String, Column> sources) {

  Copy withoutFirst(int count) {
    return new Copy(
        batch,
        Arrays.copyOfRange(rows, count, rows.length),
        Arrays.copyOfRange(positions, count, positions.length),
        file,
        sources);
  }
}
