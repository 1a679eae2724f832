package dev.cistern.internal.engine;

/**
 * Keeps a slot's state word off the cache line of the object before it. On the other side, the slot's rarely written
 * fields do the same.
 */
abstract class SlotPadding {
    long p1;
    long p2;
    long p3;
    long p4;
    long p5;
    long p6;
    long p7;
}
