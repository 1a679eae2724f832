package dev.cistern.testkit.stub;

import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Something whose calls can be interfered with: a whole database, or one connection.
 *
 * <p>A call is named {@code "connect"}, or by the interface that the object was created as and the method, such as
 * {@code "PreparedStatement.executeQuery"}. A call first passes every {@link #run} and {@link #hang}. Then the oldest
 * {@link #fail} or {@link #answer} that still applies, the connection's before the database's, replaces the call, which
 * so has no effect: a failed {@code close} leaves the connection open.
 */
public abstract sealed class FaultTarget permits StubDatabase, StubConnection {
    private final Map<String, List<Fault>> detours = new ConcurrentHashMap<>();
    private final Map<String, List<Fault>> replacements = new ConcurrentHashMap<>();

    FaultTarget() {}

    /** Throws. A checked exception that the method does not declare arrives as an UndeclaredThrowableException. */
    public final Fault fail(String call, Supplier<? extends Throwable> failure) {
        return add(replacements, call, new Fault(() -> {
            throw failure.get();
        }));
    }

    public final Fault answer(String call, @Nullable Object value) {
        return add(replacements, call, new Fault(() -> value));
    }

    /** Runs the action in the calling thread, and then carries on with the call. */
    public final Fault run(String call, Runnable action) {
        return add(detours, call, new Fault(() -> {
            action.run();
            return null;
        }));
    }

    public final Gate hang(String call) {
        return add(detours, call, new Gate(new CompletableFuture<>()));
    }

    final void takeDetours(String call) throws Throwable {
        for (Fault fault : detours.getOrDefault(call, List.of())) {
            if (fault.tryHit()) fault.apply();
        }
    }

    final @Nullable Fault takeReplacement(String call) {
        for (Fault fault : replacements.getOrDefault(call, List.of())) {
            if (fault.tryHit()) return fault;
        }
        return null;
    }

    final void removeDetours() {
        detours.values().forEach(faults -> faults.forEach(Fault::remove));
    }

    private static <F extends Fault> F add(Map<String, List<Fault>> faults, String call, F fault) {
        // A misspelt name would never match, and its test would pass for the wrong reason.
        if (!call.equals("connect")
                && Stream.of("java.sql.", "javax.sql.", "javax.transaction.xa.")
                        .noneMatch(prefix -> isMethod(prefix, call))) {
            throw new IllegalArgumentException("No such JDBC call: " + call);
        }
        faults.computeIfAbsent(call, name -> new CopyOnWriteArrayList<>()).add(fault);
        return fault;
    }

    private static boolean isMethod(String packagePrefix, String call) {
        int dot = call.indexOf('.');
        if (dot < 0) return false;
        try {
            return Arrays.stream(Class.forName(packagePrefix + call.substring(0, dot))
                            .getMethods())
                    .anyMatch(method -> method.getName().equals(call.substring(dot + 1)));
        } catch (ClassNotFoundException e) {
            return false;
        }
    }
}
