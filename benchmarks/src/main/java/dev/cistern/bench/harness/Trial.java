package dev.cistern.bench.harness;

import dev.cistern.bench.report.Metric;
import java.io.Serializable;
import java.time.Duration;
import java.util.List;
import java.util.Map;

/**
 * One measurement of one pool. Write it as a record: its components travel to a new JVM, which is halted when
 * {@link #measure} returns, so a trial need not stop its threads.
 */
public interface Trial extends Serializable {
    Map<Metric, Double> measure() throws Exception;

    /** How long a healthy run takes, leaving out the JVM's start. The time limit follows from it. */
    Duration expectedTime();

    /** Options for the trial's JVM. Those given with {@code --jvm} override them. */
    default List<String> jvmOptions() {
        return List.of();
    }
}
