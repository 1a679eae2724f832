package dev.cistern.proofs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.openjdk.jcstress.infra.runners.TestList;

/** Runs the jcstress tests of {@link dev.cistern.proofs.ordering}, each in a JVM of its own. */
class MemoryOrderTest {
    private static final int MILLIS = Integer.getInteger("proofs.millis", 1000);

    /** Left to itself, jcstress repeats each test under several sets of JVM flags, some of which shuffle instructions. */
    private static final boolean ALL_FLAGS = Boolean.getBoolean("proofs.allFlags");

    @Test
    @Timeout(value = 1, unit = TimeUnit.HOURS)
    void nothingForbiddenIsSeen() throws Exception {
        Path folder = Files.createDirectories(Path.of("target", "jcstress"));
        Path log = folder.resolve("output.txt");
        Process jcstress = command()
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(log.toFile())
                .start();
        try {
            jcstress.waitFor();
        } finally {
            jcstress.descendants().forEach(ProcessHandle::destroyForcibly);
            jcstress.destroyForcibly();
        }
        String output = Files.readString(log);
        assumeFalse(output.contains("No scheduling is possible"), "jcstress needs two processors");
        String results = output.substring(Math.max(0, output.indexOf("RUN RESULTS")));
        System.out.println(results);
        assertThat(jcstress.exitValue()).withFailMessage(results).isZero();
        assertThat(TestList.tests())
                .isNotEmpty()
                .allSatisfy(test -> assertThat(results).contains("[OK] " + test));
    }

    private static ProcessBuilder command() {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        String classPath = Arrays.stream(System.getProperty("java.class.path").split(File.pathSeparator, -1))
                .map(entry -> Path.of(entry).toAbsolutePath().toString())
                .collect(Collectors.joining(File.pathSeparator));
        var builder =
                new ProcessBuilder(java, "-cp", classPath, "org.openjdk.jcstress.Main", "-v", "-time", "" + MILLIS);
        builder.command()
                .addAll(List.of("-iters 1 -f 1 -fsm 1 -c 2 -af NONE -sc false -pth false -strideCount 2".split(" ")));
        if (!ALL_FLAGS) {
            builder.command().addAll(List.of("-jvmArgs", "-XX:+UseParallelGC"));
        }
        return builder;
    }
}
