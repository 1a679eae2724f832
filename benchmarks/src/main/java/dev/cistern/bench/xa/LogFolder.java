package dev.cistern.bench.xa;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.stream.Stream;

/** A temporary folder for a manager's log. */
public record LogFolder(Path path) implements AutoCloseable {
    public static LogFolder create() throws IOException {
        return new LogFolder(Files.createTempDirectory("cistern-xa"));
    }

    @Override
    public void close() throws IOException {
        try (Stream<Path> files = Files.walk(path)) {
            files.sorted(Comparator.reverseOrder())
                    .forEach(file -> file.toFile().delete());
        }
    }
}
