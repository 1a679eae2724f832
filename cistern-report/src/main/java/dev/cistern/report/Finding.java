package dev.cistern.report;

/**
 * A verdict in plain words.
 *
 * @param verdict which one
 * @param headline the verdict as a sentence
 * @param evidence the figures that led to it
 * @param advice what to do; empty if nothing
 */
public record Finding(Verdict verdict, String headline, String evidence, String advice) {
    Finding(Verdict verdict, String evidence, String advice) {
        this(verdict, verdict.headline(), evidence, advice);
    }
}
