/**
 * What the scenarios share. A scenario gives the {@link Harness} a table and a {@link Trial} for each pool, and the
 * harness runs each trial in a JVM of its own, under a time limit. A scenario either is a trial itself, or uses one of
 * two ready-made kinds: a {@link JmhBenchmark} for a fast path, or a {@link GrowthTrial} for work at several sizes.
 */
@NullMarked
package dev.cistern.bench.harness;

import org.jspecify.annotations.NullMarked;
