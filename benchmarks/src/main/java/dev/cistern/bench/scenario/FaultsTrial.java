package dev.cistern.bench.scenario;

import dev.cistern.bench.faults.Drill;
import dev.cistern.bench.faults.Target;
import dev.cistern.bench.fork.Trial;
import dev.cistern.bench.pools.Product;
import dev.cistern.bench.report.Metric;
import dev.cistern.bench.report.Outcome;
import java.io.IOException;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Cistern alone, through each fault on a real server, beside its targets. */
record FaultsTrial(Product product) implements Trial {
    private static final String TITLE = "Faults";

    static void report(Arena arena) throws IOException, InterruptedException {
        if (arena.skipsCistern(TITLE)) {
            return;
        }
        Map<Product, Outcome> outcomes = new EnumMap<>(Product.class);
        for (Product product : Product.values()) {
            outcomes.put(product, arena.alone(TITLE + ": " + product.title(), new FaultsTrial(product)));
        }
        arena.printHeading(
                TITLE, "Cistern at its defaults, reaching a local server through a proxy that makes the faults.");
        System.out.println(
                "| Fault | Figure | Target |" + cells(outcomes.keySet().stream().map(Product::title)));
        System.out.println("|---|---|--:|" + "--:|".repeat(outcomes.size()));
        for (Target target : Target.values()) {
            Stream<String> labels = Stream.of(
                    target.fault(), target.figure(), "<= " + target.metric().format(target.most()));
            Stream<String> figures = outcomes.values().stream().map(outcome -> figure(target, outcome));
            System.out.println("|" + cells(Stream.concat(labels, figures)));
        }
        System.out.println();
        outcomes.forEach((product, outcome) -> {
            if (outcome instanceof Outcome.Failed failed) {
                System.out.printf("%s: %s%n%n", product.title(), failed.reason());
            }
        });
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        Map<Metric, Double> figures = new HashMap<>();
        Drill.run(product).forEach((target, figure) -> figures.put(target.metric(), figure));
        return figures;
    }

    @Override
    public Duration expectedTime() {
        return Duration.ofSeconds(90);
    }

    private static String figure(Target target, Outcome outcome) {
        double figure = outcome instanceof Outcome.Measured measured ? measured.get(target.metric()) : Double.NaN;
        return target.metric().format(figure) + (figure <= target.most() ? "" : " **missed**");
    }

    private static String cells(Stream<String> cells) {
        return cells.collect(Collectors.joining(" | ", " ", " |"));
    }
}
