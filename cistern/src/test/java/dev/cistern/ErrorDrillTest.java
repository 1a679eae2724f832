package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Runs each {@link ErrorDrill} in a JVM of its own. */
class ErrorDrillTest {
    @TempDir
    Path folder;

    @Test
    void anOverflowAtAnyDepthLeavesThePoolWhole() throws Exception {
        // Interpreted, no call is inlined, so each is a place to overflow.
        assertThat(run("stack", "-Xint")).contains("the pool is whole").doesNotContain(": 0 overflows");
    }

    @Test
    void aFullHeapLeavesThePoolWhole() throws Exception {
        assertThat(run("heap", "-Xmx16m", "-XX:+UseSerialGC")).contains("the pool is whole");
    }

    private String run(String drill, String... options) throws Exception {
        List<String> command = new ArrayList<>();
        command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
        command.addAll(List.of(options));
        command.addAll(List.of("-cp", System.getProperty("java.class.path"), ErrorDrill.class.getName(), drill));
        Path output = folder.resolve("output");
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(output.toFile())
                .start();
        try {
            assertThat(process.waitFor(100, TimeUnit.SECONDS))
                    .as("it ends: %s", Files.readString(output))
                    .isTrue();
            return Files.readString(output);
        } finally {
            process.destroyForcibly();
        }
    }
}
