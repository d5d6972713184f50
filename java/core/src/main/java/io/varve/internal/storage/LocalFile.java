package io.varve.internal.storage;

import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.Path;

/** A file on the local disk, which is read straight into native memory. */
class LocalFile extends Source {
  final FileChannel data;

  LocalFile(Path path) throws IOException {
    super(
        path.toString(),
        Files.size(path),
        Storage.LOCAL,
        path.isAbsolute() ? Files.getLastModifiedTime(path).toMillis() : null);
    if (path.getFileSystem().supportedFileAttributeViews().contains("unix")) {
      // A copy over the file can preserve the modification time, but not the inode's change time.
      identifiedAlsoBy(Files.getAttribute(path, "unix:ctime"));
    }
    this.data = FileChannel.open(path);
  }

  @Override
  protected void fill(long position, ByteBuffer target) throws IOException {
    countRequest(target.remaining());
    while (target.hasRemaining()) {
      if (data.read(target, position + target.position()) < 0) {
        throw new EOFException();
      }
    }
  }

  @Override
  public void close() throws IOException {
    data.close();
  }
}
