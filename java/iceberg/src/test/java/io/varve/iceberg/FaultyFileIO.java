package io.varve.iceberg;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.HashSet;
import java.util.Set;
import org.apache.iceberg.BaseTable;
import org.apache.iceberg.HasTableOperations;
import org.apache.iceberg.Table;
import org.apache.iceberg.inmemory.InMemoryFileIO;
import org.apache.iceberg.io.FileIO;
import org.apache.iceberg.io.InputFile;
import org.apache.iceberg.io.OutputFile;
import org.apache.iceberg.io.PositionOutputStream;
import org.apache.iceberg.io.SeekableInputStream;

/** Storage in memory whose data files fail at one chosen call. */
final class FaultyFileIO extends InMemoryFileIO {
  private static final long serialVersionUID = 1L;

  final IOException fault = new IOException("injected");
  final Set<String> files = new HashSet<>();
  int openStreams;
  private int callsLeft;

  /** Fails the call with this number, from 0. */
  FaultyFileIO(int failingCall) {
    this.callsLeft = failingCall;
  }

  boolean hasFailed() {
    return callsLeft < 0;
  }

  /** The same table, on this storage. */
  Table under(Table table) {
    return new BaseTable(((HasTableOperations) table).operations(), table.name()) {
      @Override
      public FileIO io() {
        return FaultyFileIO.this;
      }
    };
  }

  private void call() throws IOException {
    if (callsLeft-- == 0) {
      throw fault;
    }
  }

  private void uncheckedCall() {
    try {
      call();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void deleteFile(String location) {
    super.deleteFile(location);
    files.remove(location);
  }

  @Override
  public OutputFile newOutputFile(String location) {
    uncheckedCall();
    return new Output(super.newOutputFile(location));
  }

  @Override
  public InputFile newInputFile(String location) {
    InputFile file = super.newInputFile(location);
    return location.endsWith(".parquet") ? new Input(file) : file;
  }

  private final class Output implements OutputFile {
    private final OutputFile file;

    Output(OutputFile file) {
      this.file = file;
    }

    @Override
    public PositionOutputStream create() {
      return createOrOverwrite();
    }

    @Override
    public PositionOutputStream createOrOverwrite() {
      uncheckedCall();
      PositionOutputStream out = file.createOrOverwrite();
      files.add(location());
      openStreams++;
      return new PositionOutputStream() {
        @Override
        public long getPos() throws IOException {
          return out.getPos();
        }

        @Override
        public void write(int value) throws IOException {
          write(new byte[] {(byte) value}, 0, 1);
        }

        @Override
        public void write(byte[] bytes, int offset, int length) throws IOException {
          call();
          out.write(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
          openStreams--;
          out.close();
          call();
        }
      };
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public InputFile toInputFile() {
      return file.toInputFile();
    }
  }

  private final class Input implements InputFile {
    private final InputFile file;

    Input(InputFile file) {
      this.file = file;
    }

    @Override
    public long getLength() {
      uncheckedCall();
      return file.getLength();
    }

    @Override
    public SeekableInputStream newStream() {
      uncheckedCall();
      SeekableInputStream in = file.newStream();
      openStreams++;
      return new SeekableInputStream() {
        @Override
        public long getPos() throws IOException {
          return in.getPos();
        }

        @Override
        public void seek(long position) throws IOException {
          call();
          in.seek(position);
        }

        @Override
        public int read() throws IOException {
          call();
          return in.read();
        }

        @Override
        public int read(byte[] bytes, int offset, int length) throws IOException {
          call();
          return in.read(bytes, offset, length);
        }

        @Override
        public void close() throws IOException {
          openStreams--;
          in.close();
          call();
        }
      };
    }

    @Override
    public String location() {
      return file.location();
    }

    @Override
    public boolean exists() {
      return file.exists();
    }
  }
}
