package dev.cistern.testkit.net;

import java.io.IOException;
import java.io.InputStream;
import java.net.Socket;
import java.util.ArrayDeque;
import java.util.Arrays;
import java.util.Queue;
import java.util.concurrent.atomic.AtomicBoolean;

/** One direction of a link. It reads on during a stall, so that the proxy notices a client that gives up. */
final class Pipe {
    private static final int CHUNK_BYTES = 16 * 1024;
    private static final int MOST_HELD_CHUNKS = 256;

    private interface Delivery {
        void make() throws IOException;
    }

    private final Socket source;
    private final Socket sink;
    private final Link link;
    private final Queue<Delivery> held = new ArrayDeque<>();
    // Not guarded by the monitor, which a write to a peer that does not read can hold for ever.
    private final AtomicBoolean stalled = new AtomicBoolean();

    Pipe(Socket source, Socket sink, Link link) {
        this.source = source;
        this.sink = sink;
        this.link = link;
    }

    /** Relays until the source ends. Each callback runs before what it announces is passed on. */
    void pump(Runnable onData, Runnable onEnd) {
        Delivery ending = this::finish;
        try {
            InputStream in = source.getInputStream();
            byte[] buffer = new byte[CHUNK_BYTES];
            for (int length = in.read(buffer); length >= 0; length = in.read(buffer)) {
                onData.run();
                byte[] chunk = Arrays.copyOf(buffer, length);
                submit(() -> sink.getOutputStream().write(chunk));
            }
        } catch (IOException e) {
            ending = link::reset;
        }
        onEnd.run();
        submit(ending);
    }

    void stall() {
        stalled.set(true);
    }

    boolean isStalled() {
        return stalled.get();
    }

    void release() {
        if (stalled.getAndSet(false)) Daemons.start("release", this::deliver);
    }

    private void finish() throws IOException {
        sink.shutdownOutput();
        link.pipeFinished();
    }

    private synchronized void submit(Delivery delivery) {
        held.add(delivery);
        deliver();
        try {
            while (held.size() >= MOST_HELD_CHUNKS && !source.isClosed()) wait();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            link.reset();
        }
    }

    private synchronized void deliver() {
        try {
            while (!stalled.get() && !held.isEmpty()) held.remove().make();
        } catch (IOException e) {
            held.clear();
            link.reset();
        }
        notifyAll();
    }
}
