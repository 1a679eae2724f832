package dev.cistern.bench.measure;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;

/** Measures the size of the reachable objects. */
public final class LiveHeap {
    private LiveHeap() {}

    /** Runs a full collection, and returns the bytes that survive it. */
    public static long bytes() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(area -> area.getType() == MemoryType.HEAP)
                .mapToLong(area -> area.getCollectionUsage().getUsed())
                .sum();
    }
}
