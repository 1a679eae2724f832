package dev.cistern.bench.harness;

import dev.cistern.bench.report.Outcome;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** Runs each trial in a new JVM, so that no pool inherits another's compiled code, garbage or threads. */
record Fork(Jdk jdk, List<String> jvmOptions, boolean showOutput) {
    private static final Duration START_UP_ALLOWANCE = Duration.ofSeconds(10);

    Outcome run(Trial trial) throws IOException, InterruptedException {
        Path outcomeFile = Files.createTempFile("cistern-bench", ".outcome");
        outcomeFile.toFile().deleteOnExit();
        Duration limit = trial.expectedTime().multipliedBy(2).plus(START_UP_ALLOWANCE);
        Process process = start(trial, outcomeFile);
        try {
            send(trial, process);
            if (!process.waitFor(limit.toMillis(), TimeUnit.MILLISECONDS)) {
                return new Outcome.Failed("did not finish in " + limit.toSeconds() + " s");
            }
            return process.exitValue() == 0
                    ? read(outcomeFile)
                    : new Outcome.Failed("the JVM exited with status " + process.exitValue() + "; see --verbose");
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly().waitFor();
        }
    }

    private Process start(Trial trial, Path outcomeFile) throws IOException {
        List<String> command = new ArrayList<>(List.of(jdk.launcher().toString()));
        command.addAll(trial.jvmOptions());
        command.addAll(jvmOptions);
        command.addAll(List.of("-cp", System.getProperty("java.class.path")));
        command.addAll(List.of(TrialMain.class.getName(), outcomeFile.toString()));
        return new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(showOutput ? Redirect.INHERIT : Redirect.DISCARD)
                .start();
    }

    // The stream stays open: its end tells the child JVM that this one has ended.
    private static void send(Trial trial, Process process) throws IOException {
        try {
            var out = new ObjectOutputStream(process.getOutputStream());
            out.writeObject(trial);
            out.flush();
        } catch (ObjectStreamException notSerializable) {
            throw notSerializable;
        } catch (IOException brokenPipe) {
            // The JVM refused to start, which its exit status will show.
        }
    }

    private static Outcome read(Path outcomeFile) throws IOException {
        try (var in = new ObjectInputStream(Files.newInputStream(outcomeFile))) {
            return (Outcome) in.readObject();
        } catch (ClassNotFoundException e) {
            throw new IOException(e);
        }
    }
}
