package dev.cistern.testkit.stub;

import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Watches one connection for signs that it has two owners. */
final class DoubleLendingDetector {
    private static final Set<String> THREAD_SAFE_METHODS = Set.of("abort", "cancel", "isClosed");
    private static final Set<String> HOUSEKEEPING_CALLS =
            Set.of("Connection.close", "Connection.isValid", "PooledConnection.close");

    private final Consumer<String> violations;
    private final Map<Thread, String> inside = new HashMap<>();
    private @Nullable Thread claimant;

    DoubleLendingDetector(Consumer<String> violations) {
        this.violations = violations;
    }

    synchronized void claim() {
        if (claimant != null) report("claimed it", "it was claimed by " + claimant);
        claimant = Thread.currentThread();
    }

    synchronized void unclaim() {
        claimant = null;
    }

    /** Returns whether {@link #leave} must follow. */
    synchronized boolean enter(String call, String method) {
        Thread caller = Thread.currentThread();
        if (THREAD_SAFE_METHODS.contains(method) || inside.containsKey(caller)) return false;
        inside.forEach((other, itsCall) -> report("called " + call, other + " was inside " + itsCall));
        if (claimant != null && !claimant.equals(caller) && HOUSEKEEPING_CALLS.contains(call)) {
            report("called " + call, "it was claimed by " + claimant);
        }
        inside.put(caller, call);
        return true;
    }

    synchronized void leave() {
        inside.remove(Thread.currentThread());
    }

    private void report(String action, String circumstance) {
        violations.accept("double lending: " + Thread.currentThread() + " " + action + " while " + circumstance);
    }
}
