package dev.cistern.testkit.net;

import dev.cistern.testkit.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A TCP relay to a loopback port that can refuse, reset, stall and delay.
 *
 * <p>A stalled connection keeps both sockets open and forwards nothing, not even the end of the stream. What arrives
 * meanwhile is delivered on release. A client's <em>message</em> is all that it sends before the server next speaks;
 * each counts as one round trip.
 */
public final class FaultProxy implements AutoCloseable {
    private final ServerSocket listener;
    private final Traffic traffic = new Traffic();
    private final Set<Link> links = ConcurrentHashMap.newKeySet();
    private int targetPort;
    private boolean refusing;
    private @Nullable Consumer<Link> forNew;
    private @Nullable Consumer<Link> forNext;

    public FaultProxy(int targetPort) {
        this.targetPort = targetPort;
        try {
            listener = Loopback.listen();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        Daemons.start("accept", this::acceptUntilClosed);
    }

    public int port() {
        return listener.getLocalPort();
    }

    /** Sends new connections to another loopback port. */
    public synchronized void switchTo(int port) {
        targetPort = port;
    }

    /** Resets each new connection as soon as it is accepted, so that it is counted and the port stays ours. */
    public synchronized void refuseNew() {
        refusing = true;
    }

    /** Relays new connections normally again. Those already stalled stay so. */
    public synchronized void acceptNew() {
        treatNew(null);
    }

    /** Stalls new connections before either side is heard. */
    public synchronized void stallNew() {
        treatNew(Link::stall);
    }

    /** Relays that many messages of each new connection and their replies, and stalls it at the following one. */
    public synchronized void stallNewAfter(int messages) {
        treatNew(link -> link.stallAfter(messages));
    }

    /** As {@link #stallNew}, for one connection only. */
    public synchronized void stallNext() {
        forNext = Link::stall;
    }

    /** As {@link #stallNewAfter}, for one connection only. */
    public synchronized void stallNextAfter(int messages) {
        forNext = link -> link.stallAfter(messages);
    }

    public synchronized void stallExisting() {
        links.forEach(Link::stall);
    }

    /** Stalls existing connections in one direction: the server acts on requests, but its replies are held. */
    public synchronized void stallReplies() {
        links.forEach(Link::stallReplies);
    }

    /** Delivers what was held and relays existing connections normally. New ones are treated as before. */
    public synchronized void releaseStalled() {
        links.forEach(Link::release);
    }

    public synchronized void resetExisting() {
        links.forEach(Link::reset);
    }

    /** Adds this much to every round trip, on existing connections too. */
    public void delay(Duration perRoundTrip) {
        traffic.setDelay(perRoundTrip);
    }

    /** Includes refused attempts. */
    public int connectAttempts() {
        return traffic.connectAttempts();
    }

    /** The connections that their clients hold open. A client's close counts here even during a stall. */
    public int openSockets() {
        return traffic.openSockets();
    }

    /** The peak of {@link #openSockets}. A connect straight after a close can be seen first, and add one. */
    public int mostOpenAtOnce() {
        return traffic.mostOpenAtOnce();
    }

    public long roundTrips() {
        return traffic.roundTrips();
    }

    /** The stalled connections, including those whose clients have given up. */
    public int stalled() {
        return (int) links.stream().filter(Link::isStalled).count();
    }

    /** The connections that their clients have closed and the server has not, as it cannot during a stall. */
    public int orphaned() {
        return (int) links.stream().filter(Link::isOrphaned).count();
    }

    public void awaitStalled(int atLeast) {
        Await.until(atLeast + " connections are stalled", () -> stalled() >= atLeast);
    }

    /** Zeroes the attempts and round trips, and lowers the peak to what is open now. */
    public void resetCounters() {
        traffic.resetCounters();
    }

    @Override
    public synchronized void close() {
        try {
            listener.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        } finally {
            resetExisting();
        }
    }

    private void treatNew(@Nullable Consumer<Link> treatment) {
        refusing = false;
        forNew = treatment;
        forNext = null;
    }

    private void acceptUntilClosed() {
        try {
            while (true) admit(listener.accept());
        } catch (IOException e) {
            if (!listener.isClosed()) throw new UncheckedIOException(e);
        }
    }

    private synchronized void admit(Socket client) {
        traffic.countAttempt();
        if (refusing || listener.isClosed()) {
            Link.reset(client);
            return;
        }
        var link = new Link(client, traffic, links::remove);
        Consumer<Link> treatment = forNext != null ? forNext : forNew;
        if (treatment != null) treatment.accept(link);
        forNext = null;
        links.add(link);
        link.start(targetPort);
    }
}
