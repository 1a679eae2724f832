package dev.cistern.internal.hosts;

import dev.cistern.HostStatus;
import dev.cistern.HostStatus.Role;
import dev.cistern.internal.config.HostSettings;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.engine.Clock;
import dev.cistern.internal.engine.Control;
import dev.cistern.internal.engine.PoolMode;
import dev.cistern.internal.engine.PoolTime;
import dev.cistern.internal.movable.Lender;
import dev.cistern.internal.server.RunningPool;
import dev.cistern.internal.server.ServerPool;
import dev.cistern.internal.server.Totals;
import dev.cistern.pool.PoolHealth;
import dev.cistern.pool.PoolHealth.Status;
import dev.cistern.pool.PoolListener;
import dev.cistern.pool.PoolStats;
import dev.cistern.pool.WaiterReport;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A running pool of several hosts. It carries each operation of a data source to the pools of all the hosts. */
public final class Cluster implements RunningPool {
    private static final long HEALTH_PATIENCE = TimeUnit.SECONDS.toNanos(1);

    private final List<Host> hosts;
    private final List<ServerPool> members;

    /** The members, and the probes' pools. */
    private final List<ServerPool> all;

    private final RoleMonitor monitor;
    private final Router router;

    private volatile Settings settings;

    /** Throws IllegalArgumentException if no pool can work with these settings. */
    public Cluster(Settings settings, Clock clock, List<PoolListener> listeners) {
        JdbcSettings.checkTogether(settings);
        this.settings = settings;
        this.hosts = Host.allOf(settings, clock, listeners, this::alarm);
        this.members = hosts.stream().map(host -> host.pool).toList();
        this.all = Stream.concat(members.stream(), hosts.stream().map(host -> host.probe.pool))
                .toList();
        this.monitor = new RoleMonitor(hosts, clock, PoolTime.nanos(settings.require(HostSettings.MAX_REPLICA_LAG)));
        this.router = new Router(
                settings.require(PoolSettings.NAME),
                monitor,
                settings.require(HostSettings.READ_FROM),
                members.get(0).context());
    }

    /** Where movable handles get their connections. */
    public Lender lender() {
        return router;
    }

    @Override
    public void start() {
        all.forEach(ServerPool::start);
        monitor.want(monitor.now());
        monitor.start();
    }

    @Override
    public void awaitFirst() throws SQLException {
        if (!monitor.isPaused()) {
            router.awaitFirst(settings.getOr(JdbcSettings.READ_ONLY, false))
                    .pool
                    .awaitFirst();
        }
    }

    @Override
    public List<ServerPool> members() {
        return members;
    }

    @Override
    public PoolStats stats() {
        PoolStats unrouted =
                new PoolStats(0, 0, 0, 0, 0, 0, router.waiters().size(), 0, router.timeouts(), 0, 0, Map.of());
        return members.stream().map(ServerPool::stats).reduce(unrouted, Totals::sum);
    }

    /** The primary's health, since that decides whether the application can work. */
    @Override
    public PoolHealth health() {
        ClusterView view = awaitCurrentView();
        PoolMode mode = monitor.mode();
        if (mode != PoolMode.OPEN) {
            return mode.healthWhileNotLending();
        }
        Host primary = view.routes().primary();
        if (primary != null) {
            PoolHealth health = primary.pool.health();
            return new PoolHealth(health.status(), health.detail() + "; " + view.describe());
        }
        boolean answers = view.routes().current() && view.count(Role.UNKNOWN) < hosts.size();
        Status silent = view.isHopeless() ? Status.REJECTED : Status.UNREACHABLE;
        return new PoolHealth(answers ? Status.READ_ONLY : silent, view.describe());
    }

    @Override
    public List<WaiterReport> waiters() {
        return Stream.concat(router.waiters().stream(), members.stream().flatMap(pool -> pool.waiters().stream()))
                .sorted(Comparator.comparing(WaiterReport::waited).reversed())
                .limit(Control.MOST_WAITERS_LISTED)
                .toList();
    }

    @Override
    public List<HostStatus> hostStatus() {
        return monitor.view().hostViews().stream()
                .map(ClusterView.HostView::status)
                .toList();
    }

    @Override
    public void reconfigure(Settings changed) {
        hosts.forEach(host -> host.reconfigure(changed));
        settings = changed;
    }

    @Override
    public void pause() {
        monitor.setPaused(true);
        all.forEach(ServerPool::pause);
    }

    @Override
    public void resume() {
        all.forEach(ServerPool::resume);
        monitor.setPaused(false);
    }

    /** The counts include the probes' connections if any is left, since the caller wants there to be none at all. */
    @Override
    public PoolStats drain(long timeout) {
        long start = System.nanoTime();
        all.forEach(pool -> pool.drain(0));
        all.forEach(pool -> pool.drain(timeout - (System.nanoTime() - start)));
        return hosts.stream()
                .map(host -> host.probe.pool.stats())
                .filter(probe -> !probe.isDrained())
                .reduce(stats(), Totals::sum);
    }

    /** The hosts share one {@code closeTimeout}. */
    @Override
    public void close() {
        monitor.stop();
        long start = System.nanoTime();
        for (Host host : hosts) {
            Duration left = settings.require(PoolSettings.CLOSE_TIMEOUT).minusNanos(System.nanoTime() - start);
            host.reconfigure(settings.with(PoolSettings.CLOSE_TIMEOUT, left.isNegative() ? Duration.ZERO : left));
            host.pool.close();
        }
        hosts.forEach(host -> host.probe.pool.close());
    }

    private void alarm(Host host) {
        monitor.alarm(host);
    }

    private ClusterView awaitCurrentView() {
        long deadline = monitor.now() + HEALTH_PATIENCE;
        try {
            monitor.join();
            while (!monitor.view().routes().current()
                    && monitor.mode() == PoolMode.OPEN
                    && !Thread.currentThread().isInterrupted()
                    && monitor.now() < deadline) {
                monitor.parkUntil(deadline);
            }
            return monitor.view();
        } finally {
            monitor.leave();
        }
    }
}
