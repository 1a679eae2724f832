package dev.cistern.bench.harness;

import dev.cistern.bench.report.Outcome;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * The main class of a JVM that {@link Fork} starts. It reads a trial from standard input and writes its outcome to the
 * named file.
 */
final class TrialMain {
    private TrialMain() {}

    public static void main(String[] args) throws IOException, ClassNotFoundException {
        Trial trial = (Trial) new ObjectInputStream(System.in).readObject();
        var watchdog = new Thread(TrialMain::haltWhenOrphaned, "bench-watchdog");
        watchdog.setDaemon(true);
        watchdog.start();

        Outcome outcome = run(trial);
        try (var out = new ObjectOutputStream(Files.newOutputStream(Path.of(args[0])))) {
            out.writeObject(outcome);
        }
        // System.exit would run a pool's shutdown hook, which could wait for threads that are still under load.
        halt(0);
    }

    @SuppressWarnings("CatchAndPrintStackTrace") // The trace is what --verbose is for.
    private static Outcome run(Trial trial) {
        try {
            return new Outcome.Measured(trial.measure());
        } catch (Exception | Error e) {
            e.printStackTrace();
            return new Outcome.Failed(
                    "failed: " + origin(e).toString().lines().findFirst().orElse(""));
        }
    }

    // JMH reports a benchmark's exception as a suppressed one.
    private static Throwable origin(Throwable failure) {
        if (failure.getCause() != null) {
            return origin(failure.getCause());
        }
        return failure.getSuppressed().length > 0 ? origin(failure.getSuppressed()[0]) : failure;
    }

    // Standard input ends when the parent does, however it was stopped.
    private static void haltWhenOrphaned() {
        try {
            System.in.transferTo(OutputStream.nullOutputStream());
        } catch (IOException e) {
            // A broken pipe also means that the parent has ended.
        }
        halt(1);
    }

    private static void halt(int status) {
        ProcessHandle.current().descendants().forEach(ProcessHandle::destroyForcibly);
        Runtime.getRuntime().halt(status);
    }
}
