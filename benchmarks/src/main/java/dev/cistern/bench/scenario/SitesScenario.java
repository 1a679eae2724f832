package dev.cistern.bench.scenario;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.cistern.CisternDataSource;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.measure.LiveHeap;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.report.Metric;
import dev.cistern.report.PoolRecorder;
import java.io.InputStream;
import java.lang.invoke.MethodHandles;
import java.lang.management.ManagementFactory;
import java.lang.ref.Reference;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.LongAdder;
import javax.sql.DataSource;

/** What many call sites cost while the reserve tells them apart, without and with a {@link PoolRecorder}. */
record SitesScenario(int siteCount, boolean recorded, Duration window) implements Trial {
    private static final int SLOW_CALLERS = 2 * Contender.USUAL_SIZE;
    private static final Duration SLOW_LOAN = Duration.ofMillis(300);
    private static final Duration WARM_UP = Duration.ofSeconds(2);
    private static final Metric RATE = Metric.higherIsBetter("quick borrows/s", 0);
    private static final Metric CPU = Metric.lowerIsBetter("µs of the borrower's CPU for each", 1);
    private static final Metric WORST = Metric.lowerIsBetter("ms that the slowest took", 1);
    private static final Metric SLOW_SERVED = Metric.higherIsBetter("slow loans/s", 1);
    private static final Metric RESERVE = Metric.higherIsBetter("connections in the reserve at the end", 0);
    private static final Metric HEAP = Metric.lowerIsBetter("kB retained", 0);

    /** One place in an application that borrows. */
    interface Site {
        void query(DataSource pool) throws SQLException;
    }

    static void run(Harness harness) throws Exception {
        Duration window = Duration.ofSeconds(harness.quick() ? 2 : 10);
        Map<String, Trial> trials = new LinkedHashMap<>();
        for (boolean recorded : List.of(false, true)) {
            for (int count : List.of(1_000, 10_000)) {
                String title = String.format(Locale.ROOT, "%,d sites%s", count, recorded ? ", recorded" : "");
                trials.put(title, new SitesScenario(count, recorded, window));
            }
        }
        String method = """
                %d callers keep a pool of %d on the do-nothing driver full with loans of %d ms.
                For %d s, one more borrows and queries from each call site in turn. Each site is a class of its own.""".formatted(SLOW_CALLERS, Contender.USUAL_SIZE, SLOW_LOAN.toMillis(), window.toSeconds());
        harness.checkTargets("Many call sites", method, List.of(RATE, CPU, WORST, SLOW_SERVED, RESERVE, HEAP), trials);
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        List<Site> sites = defineSites();
        var pool = (CisternDataSource)
                Contender.CISTERN.openFilled(Database.noOp()).dataSource();
        for (Site site : sites) {
            site.query(pool);
        }
        long heap = LiveHeap.bytes();
        PoolRecorder recorder = recorded ? PoolRecorder.attach(pool) : null;
        LongAdder slowLoans = startSlowCallers(pool);
        borrowInTurn(pool, sites, WARM_UP);

        slowLoans.reset();
        Map<Metric, Double> figures = new LinkedHashMap<>(borrowInTurn(pool, sites, window));
        figures.put(SLOW_SERVED, slowLoans.sum() * 1e3 / window.toMillis());
        figures.put(RESERVE, (double) pool.stats().reserve().size());
        try {
            figures.put(HEAP, (LiveHeap.bytes() - heap) / 1024.0);
        } finally {
            Reference.reachabilityFence(sites);
        }
        if (recorder != null && recorder.report().measurements().loans().executions() == 0) {
            throw new IllegalStateException("The recorder saw no query");
        }
        return figures;
    }

    @Override
    public Duration expectedTime() {
        return window.plus(WARM_UP).plusSeconds(10);
    }

    private static Map<Metric, Double> borrowInTurn(DataSource pool, List<Site> sites, Duration length)
            throws SQLException {
        long cpuBefore = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime();
        long began = System.nanoTime();
        long now = began;
        long worst = 0;
        int borrows = 0;
        while (now - began < length.toNanos()) {
            long asked = now;
            sites.get(borrows++ % sites.size()).query(pool);
            now = System.nanoTime();
            worst = Math.max(worst, now - asked);
        }
        long cpu = ManagementFactory.getThreadMXBean().getCurrentThreadCpuTime() - cpuBefore;
        return Map.of(RATE, borrows * 1e9 / (now - began), CPU, cpu / 1e3 / borrows, WORST, worst / 1e6);
    }

    /** They run until the JVM is halted. */
    @SuppressWarnings("FutureReturnValueIgnored") // A caller that fails shows as fewer slow loans.
    private static LongAdder startSlowCallers(DataSource pool) {
        LongAdder loans = new LongAdder();
        ExecutorService threads = Executors.newCachedThreadPool();
        for (int i = 0; i < SLOW_CALLERS; i++) {
            threads.submit(() -> {
                while (true) {
                    Connection connection = pool.getConnection();
                    Thread.sleep(SLOW_LOAN.toMillis());
                    connection.close();
                    loans.increment();
                }
            });
        }
        return loans;
    }

    private List<Site> defineSites() throws Exception {
        String name = Site00000.class.getSimpleName();
        String template;
        try (InputStream in = Objects.requireNonNull(Site00000.class.getResourceAsStream(name + ".class"))) {
            template = new String(in.readAllBytes(), ISO_8859_1);
        }
        List<Site> sites = new ArrayList<>();
        for (int i = 1; i <= siteCount; i++) {
            // A name of the same length leaves the class file valid.
            String copy = template.replace(name, String.format(Locale.ROOT, "Site%05d", i));
            Class<?> type = MethodHandles.lookup().defineClass(copy.getBytes(ISO_8859_1));
            sites.add(type.asSubclass(Site.class).getDeclaredConstructor().newInstance());
        }
        return sites;
    }
}
