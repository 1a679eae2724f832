package dev.cistern.internal.routines;

/** How much there is to read, by the number of routines or the size of their source, whichever says more. */
public enum CatalogSize {
    /** The start of the pool can wait for it. */
    SMALL(0, 0),
    /** A return can wait for it, where a lock may be at stake. */
    MEDIUM(500, 256 << 10),
    /** No borrower should wait for it. */
    LARGE(2000, 2 << 20);

    final long fewestRoutines;
    final long fewestBytes;

    CatalogSize(long fewestRoutines, long fewestBytes) {
        this.fewestRoutines = fewestRoutines;
        this.fewestBytes = fewestBytes;
    }

    static CatalogSize of(long routines, long bytes) {
        return LARGE.isReached(routines, bytes) ? LARGE : MEDIUM.isReached(routines, bytes) ? MEDIUM : SMALL;
    }

    private boolean isReached(long routines, long bytes) {
        return routines >= fewestRoutines || bytes >= fewestBytes;
    }
}
