package dev.cistern.testkit.net;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;

/** The only address that the fixtures listen on or connect to. */
public final class Loopback {
    public static final String HOST = "127.0.0.1";

    private Loopback() {}

    /** A port that was free a moment ago. */
    public static int freePort() {
        try (ServerSocket socket = listen()) {
            return socket.getLocalPort();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Whether a server that a test has started is listening yet. */
    public static boolean accepts(int port) {
        try (Socket socket = new Socket()) {
            socket.connect(address(port));
            return true;
        } catch (IOException refused) {
            return false;
        }
    }

    @SuppressWarnings("AddressSelection") // A literal has one address.
    static InetSocketAddress address(int port) {
        return new InetSocketAddress(HOST, port);
    }

    static ServerSocket listen() throws IOException {
        return new ServerSocket(0, 1024, address(0).getAddress());
    }
}
