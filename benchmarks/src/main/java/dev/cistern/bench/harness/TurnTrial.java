package dev.cistern.bench.harness;

import dev.cistern.bench.measure.PairedRounds;
import dev.cistern.bench.pools.Contender;
import dev.cistern.bench.pools.Database;
import dev.cistern.bench.pools.OpenPool;
import dev.cistern.bench.report.Markdown;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import java.io.IOException;
import java.io.Serializable;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.commons.math3.stat.StatUtils;

/**
 * Has Cistern and one peer take turns in one JVM. With a real server the machine's speed drifts by more than the pools
 * differ, so figures from JVMs that run one after another cannot tell them apart.
 */
public record TurnTrial(Work work, Contender peer, Duration length) implements Trial {
    private static final int FEWEST_PAIRS = 6;
    private static final Metric OURS = Metric.higherIsBetter("Cistern, a second", 1);
    private static final Metric THEIRS = Metric.higherIsBetter("The peer", 1);
    private static final Metric LEAD = Metric.higherIsBetter("Lead", 2);
    private static final Metric LOWER = Metric.higherIsBetter("Its lower quartile", 2);
    private static final Metric UPPER = Metric.higherIsBetter("Upper", 2);
    private static final List<Metric> COLUMNS = List.of(OURS, THEIRS, LEAD, LOWER, UPPER);

    /** What each pool does in its turn. */
    public interface Work extends Serializable {
        String title();

        Database database();

        void warmUp(OpenPool pool) throws InterruptedException;

        /** Runs one round, and gives its operations a second. */
        double round(OpenPool pool) throws InterruptedException;
    }

    /** Prints a row for each work and each of the chosen peers. */
    public static void compare(
            Harness harness, String title, String description, List<? extends Work> works, Duration length)
            throws IOException, InterruptedException {
        List<List<String>> rows = new ArrayList<>();
        for (Work work : works) {
            for (Contender peer : harness.pools()) {
                if (peer != Contender.CISTERN) {
                    var trial = new TurnTrial(work, peer, harness.quick() ? length.dividedBy(3) : length);
                    rows.add(trial.cells(harness.runCistern(title + ": " + peer.title(), trial)));
                }
            }
        }
        List<String> headings = Stream.concat(
                        Stream.of("Case", "Peer"), COLUMNS.stream().map(Metric::heading))
                .toList();
        String method =
                description + "\nTwo pools share a JVM and take turns. Each figure is a median over the rounds.";
        harness.print(title, method, Markdown.table(headings, 2, rows));
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        OpenPool ours = Contender.CISTERN.openFilled(work.database());
        OpenPool theirs = peer.openFilled(work.database());
        work.warmUp(ours);
        work.warmUp(theirs);
        PairedRounds.Figures figures =
                new PairedRounds(() -> work.round(ours), () -> work.round(theirs)).run(FEWEST_PAIRS, length);
        double[] leads = figures.combine((first, second) -> first / second);
        return Map.of(
                OURS, StatUtils.percentile(figures.first(), 50),
                THEIRS, StatUtils.percentile(figures.second(), 50),
                LEAD, StatUtils.percentile(leads, 50),
                LOWER, StatUtils.percentile(leads, 25),
                UPPER, StatUtils.percentile(leads, 75));
    }

    @Override
    public Duration expectedTime() {
        return length.plusSeconds(20);
    }

    private List<String> cells(Outcome outcome) {
        List<String> cells = new ArrayList<>(List.of(work.title(), peer.title()));
        for (Metric column : COLUMNS) {
            cells.add(outcome instanceof Outcome.Measured measured ? measured.format(column) : "failed");
        }
        return cells;
    }
}
