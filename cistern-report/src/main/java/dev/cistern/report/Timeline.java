package dev.cistern.report;

import dev.cistern.pool.PoolStats;
import dev.cistern.report.Measurements.Point;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The pool's counts over the whole recording. When its steps run out, each pair becomes one twice as long. */
final class Timeline {
    static final Duration TICK = Duration.ofMillis(100);
    static final int STEPS = 512;

    private static final class Step {
        long samples;
        long inUse;
        long idle;
        long waiting;
        long full;
        long arrivals;
        long failures;
        int peakDemand;
        boolean outage;

        Step absorb(Step other) {
            samples += other.samples;
            inUse += other.inUse;
            idle += other.idle;
            waiting += other.waiting;
            full += other.full;
            arrivals += other.arrivals;
            failures += other.failures;
            peakDemand = Math.max(peakDemand, other.peakDemand);
            outage |= other.outage;
            return this;
        }

        Point at(double second) {
            return new Point(
                    second, mean(inUse), mean(idle), mean(waiting), peakDemand, mean(full), arrivals, failures, outage);
        }

        private double mean(long sum) {
            return (double) Math.round(100.0 * (double) sum / (double) samples) / 100;
        }
    }

    private final Step[] steps = new Step[STEPS];
    private long stepNanos = TICK.toNanos();
    private long arrived;
    private long failed;

    Timeline(PoolStats atStart) {
        arrived = atStart.borrows() + atStart.waiting();
        for (int i = 0; i < STEPS; i++) {
            steps[i] = new Step();
        }
    }

    synchronized void add(long elapsedNanos, PoolStats stats, int maxSize, long failedSoFar, boolean outage) {
        while (elapsedNanos / stepNanos >= STEPS) {
            coarsen();
        }
        Step step = steps[(int) (elapsedNanos / stepNanos)];
        step.samples++;
        step.inUse += stats.inUse();
        step.idle += stats.idle();
        step.waiting += stats.waiting();
        // Under turns a connection is idle for an instant between loans, even in a pool that is full.
        step.full +=
                stats.waiting() > 0 && stats.total() >= maxSize && stats.inUse() + stats.waiting() > maxSize ? 1 : 0;
        step.peakDemand = Math.max(step.peakDemand, stats.inUse() + stats.waiting());
        step.outage |= outage;

        // A failure is heard of just after it leaves the queue, so the sum can dip.
        long arrivedSoFar = Math.max(arrived, stats.borrows() + stats.waiting() + failedSoFar);
        step.arrivals += arrivedSoFar - arrived;
        step.failures += failedSoFar - failed;
        arrived = arrivedSoFar;
        failed = failedSoFar;
    }

    synchronized List<Point> points() {
        List<Point> points = new ArrayList<>();
        for (int i = 0; i < STEPS; i++) {
            if (steps[i].samples > 0) {
                points.add(steps[i].at((double) (i * stepNanos) / 1e9));
            }
        }
        return List.copyOf(points);
    }

    private void coarsen() {
        for (int i = 0; i < STEPS; i++) {
            steps[i] = i < STEPS / 2 ? steps[2 * i].absorb(steps[2 * i + 1]) : new Step();
        }
        stepNanos *= 2;
    }
}
