package dev.cistern.bench.measure;

import java.lang.management.ManagementFactory;
import java.lang.management.MemoryType;

/** Weighs what is reachable. */
public final class LiveHeap {
    private LiveHeap() {}

    /** After a full collection. */
    public static long bytes() {
        System.gc();
        return ManagementFactory.getMemoryPoolMXBeans().stream()
                .filter(area -> area.getType() == MemoryType.HEAP)
                .mapToLong(area -> area.getCollectionUsage().getUsed())
                .sum();
    }
}
