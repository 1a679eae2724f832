package dev.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.pool.FailureReason;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileVisitResult;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.SimpleFileVisitor;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Keeps the manual honest: its samples are code that tests run, and its links lead somewhere. */
class ManualTest {
    private static final Path ROOT = Path.of("..").toAbsolutePath().normalize();
    private static final Pattern BLOCK = Pattern.compile("```java\n(.*?)```", Pattern.DOTALL);
    private static final Pattern SAMPLE = Pattern.compile("// sample: [^\n]*\n(.*?)\\h*// end sample", Pattern.DOTALL);
    private static final Pattern LINK = Pattern.compile("]\\((?!http|#)([^)#]+)");

    static List<Path> pages() throws IOException {
        return files(".md");
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyJavaBlockIsASampleInTheCode(Path page) throws IOException {
        assertThat(Samples.ALL)
                .containsAll(
                        matches(BLOCK, page).stream().map(ManualTest::squeezed).toList());
    }

    @ParameterizedTest
    @MethodSource("pages")
    void everyLinkLeadsToAFile(Path page) throws IOException {
        assertThat(matches(LINK, page))
                .allSatisfy(link -> assertThat(page.resolveSibling(link)).exists());
    }

    @Test
    void theTroubleshootingPageCoversEveryReason() {
        assertThat(FailureReason.values())
                .allSatisfy(reason -> assertThat(ROOT.resolve("docs/troubleshooting.md"))
                        .content()
                        .contains("`" + reason + "`"));
    }

    private static final class Samples {
        static final Set<String> ALL = new HashSet<>();

        static {
            try {
                for (Path source : files(".java")) {
                    matches(SAMPLE, source).forEach(sample -> ALL.add(squeezed(sample)));
                }
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        }
    }

    /** The formatter may wrap a sample differently from its page. */
    private static String squeezed(String code) {
        return code.replaceAll("\\s", "");
    }

    private static List<String> matches(Pattern pattern, Path file) throws IOException {
        return pattern.matcher(Files.readString(file))
                .results()
                .map(match -> match.group(1))
                .toList();
    }

    private static List<Path> files(String suffix) throws IOException {
        List<Path> found = new ArrayList<>();
        Files.walkFileTree(ROOT, new SimpleFileVisitor<>() {
            @Override
            public FileVisitResult preVisitDirectory(Path folder, BasicFileAttributes attributes) {
                return folder.endsWith("target") || folder.endsWith(".git")
                        ? FileVisitResult.SKIP_SUBTREE
                        : FileVisitResult.CONTINUE;
            }

            @Override
            public FileVisitResult visitFile(Path file, BasicFileAttributes attributes) {
                if (file.toString().endsWith(suffix)) {
                    found.add(file);
                }
                return FileVisitResult.CONTINUE;
            }
        });
        return found;
    }
}
