package dev.cistern.testkit.net;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.testkit.Await;
import java.io.IOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.net.SocketException;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class FaultProxyTest {
    private final List<Socket> sockets = new ArrayList<>();
    private ServerSocket backEnd;
    private FaultProxy proxy;

    @BeforeEach
    void listen() throws IOException {
        backEnd = Loopback.listen();
        proxy = new FaultProxy(backEnd.getLocalPort());
    }

    @AfterEach
    void closeAll() throws IOException {
        proxy.close();
        backEnd.close();
        for (Socket socket : sockets) socket.close();
    }

    private Socket tracked(Socket socket) throws IOException {
        sockets.add(socket);
        socket.setSoTimeout(10_000);
        return socket;
    }

    private Socket connect() throws IOException {
        return tracked(new Socket(backEnd.getInetAddress(), proxy.port()));
    }

    private static void pass(Socket from, Socket to) throws IOException {
        from.getOutputStream().write(7);
        assertThat(to.getInputStream().read()).isEqualTo(7);
    }

    private static void assertSilent(Socket socket) throws IOException {
        socket.setSoTimeout(30);
        assertThatThrownBy(() -> socket.getInputStream().read()).isInstanceOf(SocketTimeoutException.class);
        socket.setSoTimeout(10_000);
    }

    @Test
    void aStallHoldsDataAndTheEndOfStreamUntilReleased() throws IOException {
        Socket client = connect();
        Socket server = tracked(backEnd.accept());
        proxy.stallExisting();
        client.getOutputStream().write(1);
        client.close();
        Await.until("the proxy sees the client leave", () -> proxy.openSockets() == 0);
        assertSilent(server);
        proxy.releaseStalled();
        assertThat(server.getInputStream().readAllBytes()).containsExactly(1);
    }

    @Test
    void stallsOnlyTheNextConnectionAtTheChosenMessage() throws IOException {
        proxy.stallNextAfter(1);
        Socket client = connect();
        Socket server = tracked(backEnd.accept());
        pass(server, client);
        pass(client, server);
        pass(client, server);
        pass(server, client);
        client.getOutputStream().write(2);
        proxy.awaitStalled(1);
        assertSilent(server);
        assertThat(proxy.roundTrips()).isEqualTo(2);
        pass(connect(), tracked(backEnd.accept()));
        assertThat(proxy.mostOpenAtOnce()).isEqualTo(2);
    }

    @Test
    void stallsTheGreetingOrOnlyReplies() throws IOException {
        proxy.stallNew();
        Socket client = connect();
        Socket server = tracked(backEnd.accept());
        server.getOutputStream().write(3);
        assertSilent(client);
        proxy.releaseStalled();
        assertThat(client.getInputStream().read()).isEqualTo(3);
        proxy.stallReplies();
        pass(client, server);
        server.close();
        assertSilent(client);
    }

    @Test
    void refusesSwitchesAndResets() throws IOException {
        proxy.refuseNew();
        assertThatThrownBy(() -> connect().getInputStream().read()).isInstanceOf(SocketException.class);
        proxy.acceptNew();
        try (ServerSocket other = Loopback.listen()) {
            proxy.switchTo(other.getLocalPort());
            Socket client = connect();
            pass(client, tracked(other.accept()));
            proxy.resetExisting();
            assertThatThrownBy(() -> client.getInputStream().read()).isInstanceOf(SocketException.class);
        }
        assertThat(proxy.connectAttempts()).isEqualTo(2);
        assertThat(proxy.openSockets()).isZero();
    }

    @Test
    void delaysEachRoundTrip() throws IOException {
        Socket client = connect();
        Socket server = tracked(backEnd.accept());
        proxy.delay(Duration.ofMillis(2));
        long start = System.nanoTime();
        for (int i = 0; i < 10; i++) {
            pass(client, server);
            pass(server, client);
        }
        assertThat(Duration.ofNanos(System.nanoTime() - start)).isGreaterThanOrEqualTo(Duration.ofMillis(20));
    }
}
