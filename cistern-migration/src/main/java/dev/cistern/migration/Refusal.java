package dev.cistern.migration;

/** Ends the translation of one setting. It may blame another one, which that setting depends on. */
final class Refusal extends IllegalArgumentException {
    private static final long serialVersionUID = 1;

    private final String key;
    private final String reason;

    Refusal(String key, String reason) {
        super(key + ": " + reason);
        this.key = key;
        this.reason = reason;
    }

    Note note() {
        return new Note(key, Note.Kind.REFUSED, reason);
    }
}
