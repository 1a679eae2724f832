package dev.cistern.testkit.server;

import dev.cistern.testkit.Await;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** A program that we started, and its output. Every wait is bounded and ignores interrupts. */
final class ChildProcess {
    private static final Duration LIMIT = Duration.ofSeconds(90);

    private final Process process;
    private final Path log;

    ChildProcess(ProcessBuilder builder, Path log) {
        this.log = log;
        builder.redirectErrorStream(true).redirectOutput(log.toFile());
        var started = new CompletableFuture<Process>();
        // Linux sends the parent-death signal when the starting thread ends, so that thread stays as long as the child.
        var parent = new Thread(() -> startAndOutlive(builder, started), "parent-of-" + log.getFileName());
        parent.setDaemon(true);
        parent.start();
        process = started.join();
    }

    long pid() {
        return process.pid();
    }

    boolean isAlive() {
        return process.isAlive();
    }

    void terminate() {
        process.destroy();
    }

    void kill() {
        process.destroyForcibly();
    }

    /** Returns false if the program ends without having printed the text. */
    boolean awaitOutput(String text) {
        await("prints '" + text + "'", () -> !isAlive() || output().contains(text));
        return isAlive();
    }

    void awaitExit() {
        await("ends", () -> !isAlive());
    }

    void awaitSuccess() {
        awaitExit();
        if (process.exitValue() != 0) throw failure();
    }

    IllegalStateException failure() {
        return new IllegalStateException("Exit status " + process.exitValue() + ". " + log + ":\n" + output());
    }

    String output() {
        try {
            return new String(Files.readAllBytes(log), StandardCharsets.UTF_8);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    private void await(String expectation, BooleanSupplier condition) {
        try {
            Await.until("process " + pid() + " " + expectation, LIMIT, condition);
        } catch (AssertionError timeout) {
            kill();
            throw new IllegalStateException(timeout.getMessage() + ". " + log + ":\n" + output(), timeout);
        }
    }

    private static void startAndOutlive(ProcessBuilder builder, CompletableFuture<Process> started) {
        try {
            Process process = builder.start();
            started.complete(process);
            process.onExit().join();
        } catch (IOException | RuntimeException e) {
            started.completeExceptionally(e);
        }
    }
}
