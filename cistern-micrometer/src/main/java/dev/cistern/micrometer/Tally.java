package dev.cistern.micrometer;

import io.micrometer.core.instrument.Clock;
import io.micrometer.core.instrument.distribution.DistributionStatisticConfig;
import io.micrometer.core.instrument.distribution.TimeWindowMax;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongConsumer;

/** The count, the sum and the recent peak of some durations, for less than a {@code Timer} takes to record one. */
final class Tally implements LongConsumer {
    /** Recording a peak reads the clock, which only a duration of some length can afford. */
    private static final long SHORTEST_PEAK_NANOS = 10_000;

    private final LongAdder count = new LongAdder();
    private final LongAdder total = new LongAdder();
    private final TimeWindowMax peak;

    Tally(Clock clock) {
        peak = new TimeWindowMax(clock, DistributionStatisticConfig.DEFAULT);
    }

    @Override
    public void accept(long nanos) {
        count.increment();
        if (nanos > 0) {
            total.add(nanos);
        }
        if (nanos >= SHORTEST_PEAK_NANOS) {
            peak.record((double) nanos);
        }
    }

    long count() {
        return count.sum();
    }

    double totalNanos() {
        return total.doubleValue();
    }

    double peakNanos() {
        return peak.poll();
    }
}
