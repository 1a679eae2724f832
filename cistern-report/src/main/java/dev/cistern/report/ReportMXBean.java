package dev.cistern.report;

/** A recorder's operations in JMX, under {@code dev.cistern:type=Report,name=} and the quoted pool name. */
public interface ReportMXBean {
    /** See {@link Report#toText}. */
    String text();

    /** See {@link Report#toJson}. */
    String json();

    /** See {@link Report#toHtml}. */
    String html();

    /** See {@link PoolRecorder#reset}. */
    void reset();
}
