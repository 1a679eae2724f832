package dev.cistern.bench.scenario;

import dev.cistern.bench.faults.FaultDrill;
import dev.cistern.bench.faults.Target;
import dev.cistern.bench.harness.Harness;
import dev.cistern.bench.harness.Trial;
import dev.cistern.bench.pools.ServerKind;
import dev.cistern.bench.report.Metric;
import java.io.IOException;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Puts Cistern through each fault on a real server, and sets the figures beside their targets. */
record FaultsScenario(ServerKind kind) implements Trial {
    static void run(Harness harness) throws IOException, InterruptedException {
        Map<String, Trial> trials = new LinkedHashMap<>();
        for (ServerKind kind : ServerKind.values()) {
            trials.put(kind.title(), new FaultsScenario(kind));
        }
        harness.checkTargets(
                "Faults",
                "Cistern at its defaults, reaching a local server through a proxy that makes the faults.",
                Stream.of(Target.values()).map(Target::metric).toList(),
                trials);
    }

    @Override
    public Map<Metric, Double> measure() throws Exception {
        return FaultDrill.run(kind);
    }

    @Override
    public Duration expectedTime() {
        return Duration.ofSeconds(90);
    }
}
