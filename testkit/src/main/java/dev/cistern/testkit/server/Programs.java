package dev.cistern.testkit.server;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.opentest4j.TestAbortedException;

/** Finds the programs that tests need. The list of places matches that in {@code scripts/test}. */
public final class Programs {
    private Programs() {}

    static Optional<Path> find(String name, List<Path> preferredFolders) {
        Stream<Path> searchPath = Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .map(Path::of);
        return Stream.concat(preferredFolders.stream(), searchPath)
                .map(folder -> folder.resolve(name).toAbsolutePath())
                .filter(Files::isExecutable)
                .findFirst();
    }

    /** Skips the calling test if the program is missing, or fails it when {@code CI=true}. */
    public static Path require(String name, List<Path> preferredFolders, String debianPackage) {
        return find(name, preferredFolders).orElseThrow(() -> {
            String message = "Cannot find " + name + ". Install it with: sudo apt-get install " + debianPackage;
            return Boolean.parseBoolean(System.getenv("CI"))
                    ? new IllegalStateException(message)
                    : new TestAbortedException(message);
        });
    }
}
