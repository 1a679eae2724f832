package dev.cistern;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;

/** Each case needs a JVM in which nothing has touched Flight Recorder. */
class WithoutRecordingTest {
    /** Waits for an open, borrows, and closes. */
    static final class Program {
        private Program() {}

        public static void main(String[] arguments) throws Exception {
            try (var pool = CisternDataSource.builder().url("jdbc:h2:mem:plain").build()) {
                pool.getConnection().close();
                System.out.println("borrows: " + pool.stats().borrows());
            }
        }
    }

    @Test
    void noEventClassIsLoaded() throws Exception {
        assertThat(run("-Xlog:class+load"))
                .contains("borrows: 1", "dev.cistern.internal.engine.FlightSupport ")
                .doesNotContain("FlightEvents", "jdk.jfr.Event", "jdk.jfr.internal");
    }

    @Test
    void theRuntimeNeedNotHaveFlightRecorder() throws Exception {
        assertThat(run("--limit-modules=java.sql,java.naming,java.management"))
                .contains("borrows: 1")
                .doesNotContain("jfr");
    }

    private static String run(String option) throws Exception {
        String java = Path.of(System.getProperty("java.home"), "bin", "java").toString();
        Process process = new ProcessBuilder(
                        java, option, "-cp", System.getProperty("java.class.path"), Program.class.getName())
                .redirectErrorStream(true)
                .start();
        try {
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            assertThat(process.waitFor()).as(output).isZero();
            return output;
        } finally {
            process.destroyForcibly();
        }
    }
}
