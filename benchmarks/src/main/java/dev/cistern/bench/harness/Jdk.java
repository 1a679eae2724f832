package dev.cistern.bench.harness;

import java.io.IOException;
import java.io.Reader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.Optional;
import java.util.Properties;
import java.util.stream.Stream;

/** An installed JDK. */
public record Jdk(Path home, Runtime.Version version) {
    private static final Path INSTALLED = Path.of("/usr/lib/jvm");

    public static Jdk running() {
        return new Jdk(Path.of(System.getProperty("java.home")), Runtime.version());
    }

    /** Empty unless the folder holds a JDK that can run the benchmarks. */
    public static Optional<Jdk> at(Path home) {
        try (Reader reader = Files.newBufferedReader(home.resolve("release"))) {
            var release = new Properties();
            release.load(reader);
            var version = Runtime.Version.parse(
                    release.getProperty("JAVA_VERSION", "").replace("\"", ""));
            return Optional.of(new Jdk(home, version)).filter(jdk -> version.feature() >= 17);
        } catch (IOException | IllegalArgumentException e) {
            return Optional.empty();
        }
    }

    /** This JDK if it has virtual threads, else the newest installed one that has. */
    public Optional<Jdk> withVirtualThreads() throws IOException {
        if (hasVirtualThreads()) {
            return Optional.of(this);
        }
        if (!Files.isDirectory(INSTALLED)) {
            return Optional.empty();
        }
        try (Stream<Path> homes = Files.list(INSTALLED)) {
            return homes.flatMap(folder -> at(folder).stream())
                    .filter(Jdk::hasVirtualThreads)
                    .max(Comparator.comparing(Jdk::version));
        }
    }

    public Path launcher() {
        return home.resolve("bin").resolve("java");
    }

    private boolean hasVirtualThreads() {
        return version.feature() >= 21;
    }
}
