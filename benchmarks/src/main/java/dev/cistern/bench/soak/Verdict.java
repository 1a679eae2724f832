package dev.cistern.bench.soak;

import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** What one audit found. */
record Verdict(String audit, boolean passed, String evidence) {
    @SuppressWarnings("AnnotateFormatMethod") // That annotation would be a dependency.
    static Verdict of(String audit, boolean passed, String format, @Nullable Object... figures) {
        return new Verdict(audit, passed, String.format(Locale.ROOT, format, figures));
    }

    @Override
    public String toString() {
        return "%-6s %-9s %s".formatted(passed ? "ok" : "FAILED", audit, evidence);
    }
}
