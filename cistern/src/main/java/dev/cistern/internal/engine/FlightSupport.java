package dev.cistern.internal.engine;

import java.util.Optional;
import jdk.jfr.FlightRecorder;

/**
 * Guards every use of {@link FlightEvents}. Loading an event class takes longer than starting a pool, and fails on a
 * runtime without {@code jdk.jfr}.
 */
final class FlightSupport {
    private static final boolean PRESENT = isPresent();

    private FlightSupport() {}

    /** Whether a recording may be running. It turns true when the JVM's first one is made, and stays so. */
    static boolean isOn() {
        return PRESENT && FlightRecorder.isInitialized();
    }

    private static boolean isPresent() {
        Optional<Module> jfr = ModuleLayer.boot().findModule("jdk.jfr");
        return jfr.isPresent() && FlightSupport.class.getModule().canRead(jfr.get());
    }
}
