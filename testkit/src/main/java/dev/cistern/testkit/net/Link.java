package dev.cistern.testkit.net;

import java.io.IOException;
import java.net.Socket;
import java.net.SocketException;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;

/** One relayed connection: a client's socket, ours to the server, and a pipe each way. */
final class Link {
    private static final long NEVER = -1;

    private final Socket client;
    private final Socket server = new Socket(java.net.Proxy.NO_PROXY);
    private final Pipe requests;
    private final Pipe replies;
    private final Traffic traffic;
    private final Consumer<Link> onEnd;
    private final AtomicBoolean clientOpen = new AtomicBoolean(true);
    private final AtomicBoolean clientSpokeLast = new AtomicBoolean();
    private final AtomicInteger openPipes = new AtomicInteger(2);
    private long messages;
    private long stallAfter = NEVER;

    Link(Socket client, Traffic traffic, Consumer<Link> onEnd) {
        this.client = client;
        this.traffic = traffic;
        this.onEnd = onEnd;
        requests = new Pipe(client, server, this);
        replies = new Pipe(server, client, this);
        traffic.countOpen();
    }

    void start(int targetPort) {
        Daemons.start("requests", () -> {
            try {
                client.setTcpNoDelay(true);
                server.setTcpNoDelay(true);
                server.connect(Loopback.address(targetPort));
            } catch (IOException e) {
                reset();
                return;
            }
            Daemons.start("replies", () -> replies.pump(() -> clientSpokeLast.set(false), () -> {}));
            requests.pump(this::clientSpoke, this::clientLeft);
        });
    }

    synchronized void stall() {
        requests.stall();
        replies.stall();
    }

    synchronized void stallReplies() {
        replies.stall();
    }

    synchronized void stallAfter(int messageCount) {
        stallAfter = messageCount;
    }

    boolean isStalled() {
        return replies.isStalled();
    }

    boolean isOrphaned() {
        return !clientOpen.get();
    }

    synchronized void release() {
        stallAfter = NEVER;
        requests.release();
        replies.release();
    }

    void reset() {
        reset(client);
        reset(server);
        end();
    }

    /** One direction has delivered its end of stream. */
    void pipeFinished() {
        if (openPipes.decrementAndGet() > 0) return;
        close(client);
        close(server);
        end();
    }

    static void reset(Socket socket) {
        try {
            socket.setSoLinger(true, 0);
        } catch (SocketException ignored) {
            // It is closed already.
        }
        close(socket);
    }

    private static void close(Socket socket) {
        try {
            socket.close();
        } catch (IOException ignored) {
            // Nothing more can be done with it.
        }
    }

    private void end() {
        release(); // Frees a pipe that waits for room.
        clientLeft();
        onEnd.accept(this);
    }

    private void clientSpoke() {
        if (clientSpokeLast.getAndSet(true)) return;
        traffic.countRoundTrip();
        synchronized (this) {
            if (messages++ == stallAfter) stall();
        }
        traffic.delayRoundTrip();
    }

    private void clientLeft() {
        if (clientOpen.getAndSet(false)) traffic.countClose();
    }
}
