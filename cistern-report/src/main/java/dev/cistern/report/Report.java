package dev.cistern.report;

import com.google.gson.Gson;
import com.google.gson.GsonBuilder;
import java.util.List;

/**
 * What a recording showed. Its JSON has the shape of these records.
 *
 * @param findings at least one, the most urgent first
 * @param sizing the recommended size
 * @param measurements what both were worked out from
 */
public record Report(List<Finding> findings, Sizing sizing, Measurements measurements) {
    /** Gson escapes angle brackets by default, which the page relies on. */
    private static final Gson JSON = new GsonBuilder().serializeNulls().create();

    public Report {
        findings = List.copyOf(findings);
    }

    static Report of(Measurements measurements) {
        Judge judge = new Judge(measurements);
        return new Report(judge.findings(), judge.sizing(), measurements);
    }

    public List<Verdict> verdicts() {
        return findings.stream().map(Finding::verdict).toList();
    }

    /** Everything but the timeline, for a log or a terminal. */
    public String toText() {
        return TextPage.of(this);
    }

    public String toJson() {
        return JSON.toJson(this);
    }

    /** One page that loads nothing from elsewhere. */
    public String toHtml() {
        return HtmlPage.of(toJson());
    }
}
