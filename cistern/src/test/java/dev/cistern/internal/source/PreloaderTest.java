package dev.cistern.internal.source;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.cistern.CisternDataSource;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.SQLException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class PreloaderTest {
    /** Borrows once from the JVM's first pool, closes it, and prints the names of the threads that are left. */
    static final class FirstPool {
        private FirstPool() {}

        public static void main(String[] args) throws SQLException {
            try (var pool = new CisternDataSource()) {
                pool.setUrl("jdbc:h2:mem:first");
                pool.getConnection().close();
            }
            for (Thread thread : Thread.getAllStackTraces().keySet()) {
                System.out.println(thread.getName());
            }
        }
    }

    @Test
    void everyListedClassExists() {
        for (String list : List.of(Preloader.ENGINE, Preloader.SESSION, Preloader.POSTGRES, Preloader.HANDLES)) {
            assertThat(Preloader.ownNames(list))
                    .isNotEmpty()
                    .allSatisfy(
                            name -> assertThatCode(() -> Class.forName(name)).doesNotThrowAnyException());
        }
    }

    @Test
    void aFirstPoolLoadsNothingCostlyThatItDoesNotUseAndLeavesNoThread(@TempDir Path folder) throws Exception {
        Process jvm = new ProcessBuilder(
                        Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                        "-Xlog:class+load:file=classes.log",
                        "-cp",
                        System.getProperty("java.class.path"),
                        FirstPool.class.getName())
                .directory(folder.toFile())
                .redirectErrorStream(true)
                .redirectOutput(folder.resolve("threads.log").toFile())
                .start();
        try {
            assertThat(jvm.waitFor()).isZero();
        } finally {
            jvm.destroyForcibly();
        }

        assertThat(Files.readAllLines(folder.resolve("threads.log")))
                .contains("main")
                .noneMatch(name -> name.startsWith("cistern-"));
        List<String> loaded = Files.readAllLines(folder.resolve("classes.log")).stream()
                .map(line -> line.substring(line.indexOf("] ") + 2, line.indexOf(" source:")))
                .toList();
        assertThat(loaded)
                .containsAll(Preloader.ownNames(Preloader.HANDLES))
                .doesNotContain(
                        "java.lang.runtime.ObjectMethods",
                        "javax.crypto.Mac",
                        "sun.security.util.ResourcesMgr",
                        "jdk.jfr.Event",
                        "dev.cistern.internal.movable.MovablePool",
                        "dev.cistern.internal.routines.Learner");
    }
}
