package dev.cistern.internal.handle;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.io.Writer;
import java.sql.SQLException;

/** Streams that may use the connection. As with a {@link GuardedValue}, each use counts as a call of the loan. */
final class GuardedStreams {
    private interface Read<R> {
        R run() throws IOException;
    }

    private interface Action {
        void run() throws IOException;
    }

    private GuardedStreams() {}

    private static <R> R get(Loan loan, Read<R> read) throws IOException {
        if (loan.slot.hitByError || !loan.slot.enter(loan.stamp, true)) {
            SQLException cause = GuardedValue.outlivedLoan();
            throw new IOException(cause.getMessage(), cause);
        }
        Throwable failure = null;
        try {
            return read.run();
        } catch (IOException | RuntimeException | Error e) {
            failure = e;
            throw e;
        } finally {
            loan.exitAside(failure);
        }
    }

    private static void run(Loan loan, Action action) throws IOException {
        get(loan, () -> {
            action.run();
            return true;
        });
    }

    static final class BytesIn extends InputStream {
        private final ConnectionHandle loan;
        private final InputStream target;

        BytesIn(ConnectionHandle loan, InputStream target) {
            this.loan = loan;
            this.target = target;
        }

        @Override
        public int read() throws IOException {
            return get(loan, target::read);
        }

        @Override
        public int read(byte[] bytes, int from, int length) throws IOException {
            return get(loan, () -> target.read(bytes, from, length));
        }

        @Override
        public long skip(long count) throws IOException {
            return get(loan, () -> target.skip(count));
        }

        @Override
        public int available() throws IOException {
            return get(loan, target::available);
        }

        @Override
        public void reset() throws IOException {
            run(loan, target::reset);
        }

        @Override
        public boolean markSupported() {
            return target.markSupported();
        }

        @Override
        public void mark(int limit) {
            try {
                run(loan, () -> target.mark(limit));
            } catch (IOException e) {
                // This method cannot fail. The read or the reset that follows will.
            }
        }

        @Override
        public void close() throws IOException {
            if (loan.isOn()) {
                run(loan, target::close);
            }
        }
    }

    static final class CharsIn extends Reader {
        private final ConnectionHandle loan;
        private final Reader target;

        CharsIn(ConnectionHandle loan, Reader target) {
            this.loan = loan;
            this.target = target;
        }

        @Override
        public int read(char[] chars, int from, int length) throws IOException {
            return get(loan, () -> target.read(chars, from, length));
        }

        @Override
        public boolean ready() throws IOException {
            return get(loan, target::ready);
        }

        @Override
        public void mark(int limit) throws IOException {
            run(loan, () -> target.mark(limit));
        }

        @Override
        public void reset() throws IOException {
            run(loan, target::reset);
        }

        @Override
        public boolean markSupported() {
            return target.markSupported();
        }

        @Override
        public void close() throws IOException {
            if (loan.isOn()) {
                run(loan, target::close);
            }
        }
    }

    static final class BytesOut extends OutputStream {
        private final ConnectionHandle loan;
        private final OutputStream target;

        BytesOut(ConnectionHandle loan, OutputStream target) {
            this.loan = loan;
            this.target = target;
        }

        @Override
        public void write(int value) throws IOException {
            run(loan, () -> target.write(value));
        }

        @Override
        public void write(byte[] bytes, int from, int length) throws IOException {
            run(loan, () -> target.write(bytes, from, length));
        }

        @Override
        public void flush() throws IOException {
            run(loan, target::flush);
        }

        @Override
        public void close() throws IOException {
            if (loan.isOn()) {
                run(loan, target::close);
            }
        }
    }

    static final class CharsOut extends Writer {
        private final ConnectionHandle loan;
        private final Writer target;

        CharsOut(ConnectionHandle loan, Writer target) {
            this.loan = loan;
            this.target = target;
        }

        @Override
        public void write(char[] chars, int from, int length) throws IOException {
            run(loan, () -> target.write(chars, from, length));
        }

        @Override
        public void flush() throws IOException {
            run(loan, target::flush);
        }

        @Override
        public void close() throws IOException {
            if (loan.isOn()) {
                run(loan, target::close);
            }
        }
    }
}
