package dev.cistern.report;

import org.jspecify.annotations.Nullable;

/**
 * How big the pool should be.
 *
 * @param maxSize the recommended {@code maxSize}
 * @param p99QueueMillis what 99% of borrowers should queue less than at that size; null if size is not the issue
 * @param advice the recommendation as a sentence
 * @param assumption what it rests on
 */
@SuppressWarnings("exports") // Users need not have JSpecify on their module path.
public record Sizing(int maxSize, @Nullable Double p99QueueMillis, String advice, String assumption) {}
