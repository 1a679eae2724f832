package dev.cistern.it;

import static dev.cistern.it.Loans.alone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.mysql.cj.conf.PropertySet;
import com.mysql.cj.protocol.StandardSocketFactory;
import dev.cistern.CisternDataSource;
import dev.cistern.it.Backend.Way;
import dev.cistern.pool.CloseCause;
import java.io.FilterInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.net.InetAddress;
import java.net.Socket;
import javax.net.SocketFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An Error between a request and its answer must not leave that answer for the next borrower. */
class ErrorInDriverTest {
    private static volatile Thread overflowing;

    @ParameterizedTest
    @EnumSource(names = {"POSTGRESQL", "MARIADB", "MYSQL"})
    void laterBorrowersGetTheirOwnRows(Backend backend) throws Exception {
        String noTls = backend == Backend.POSTGRESQL
                ? "sslmode=disable"
                : backend == Backend.MARIADB ? "sslMode=disable" : "sslMode=DISABLED&allowPublicKeyRetrieval=true";
        Class<?> factory = backend == Backend.MYSQL ? MySqlSockets.class : Sockets.class;
        try (CisternDataSource pool =
                backend.poolOfOne(Way.URL, backend.url() + "?" + noTls + "&socketFactory=" + factory.getName())) {
            alone(pool, "select 1");

            overflowing = Thread.currentThread();
            assertThatThrownBy(() -> alone(pool, "select 'first'")).hasStackTraceContaining("StackOverflowError");

            assertThat(alone(pool, "select 'second'")).isEqualTo("second");
            assertThat(alone(pool, "select 'third'")).isEqualTo("third");
            assertThat(pool.stats().closed(CloseCause.ERROR)).isOne();
        }
    }

    private static final class OverflowingSocket extends Socket {
        @Override
        public InputStream getInputStream() throws IOException {
            return new FilterInputStream(super.getInputStream()) {
                @Override
                public int read(byte[] bytes, int from, int length) throws IOException {
                    if (overflowing == Thread.currentThread()) {
                        overflowing = null;
                        throw new StackOverflowError();
                    }
                    return super.read(bytes, from, length);
                }
            };
        }
    }

    public static final class MySqlSockets extends StandardSocketFactory {
        @Override
        protected Socket createSocket(PropertySet properties) {
            return new OverflowingSocket();
        }
    }

    /** The drivers ask only for unconnected sockets. */
    public static final class Sockets extends SocketFactory {
        @Override
        public Socket createSocket() {
            return new OverflowingSocket();
        }

        @Override
        public Socket createSocket(String host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(String host, int port, InetAddress from, int fromPort) {
            throw new UnsupportedOperationException();
        }

        @Override
        public Socket createSocket(InetAddress host, int port, InetAddress from, int fromPort) {
            throw new UnsupportedOperationException();
        }
    }
}
