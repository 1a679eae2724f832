package dev.cistern.internal.session;

import java.util.BitSet;

/** Marks the places where a message quotes a secret, whole or in part. */
final class Quotations {
    /** A shorter secret is masked only where it stands alone: masking "sa" inside "message" would give it away. */
    private static final int DISTINCTIVE_LENGTH = 6;

    /** A message that shares this many characters in a row with a secret does not do so by chance. */
    private static final int EXCERPT_LENGTH = 8;

    private static final String QUOTES = "'\"`";

    private final String text;
    private final BitSet found = new BitSet();

    Quotations(String text) {
        this.text = text;
    }

    BitSet found() {
        return found;
    }

    void ofWhole(String secret) {
        ofPart(secret, 0, secret.length());
    }

    /** Finds one part of the secret, and marks with it as much of the rest as stands beside it. */
    void ofPart(String secret, int start, int end) {
        String part = secret.substring(start, end);
        for (int at = first(part); at >= 0; at = text.indexOf(part, at + 1)) {
            if (part.length() >= DISTINCTIVE_LENGTH
                    || !(continuesWord(at - 1, -1) || continuesWord(at + part.length(), 1))) {
                markAround(secret, start, at);
            }
        }
    }

    /** Marks a secret only where it stands in quotes, for one that is too short to be told from the message's own words. */
    void inQuotes(String secret) {
        for (int at = first(secret); at >= 0; at = text.indexOf(secret, at + 1)) {
            if (isQuote(at - 1) && isQuote(at + secret.length())) {
                found.set(at, at + secret.length());
            }
        }
    }

    /** Servers quote SQL from the place of the error on, and cut it off at a fixed length, even within a literal. */
    void ofExcerpts(String secret) {
        for (int start = 0; start + EXCERPT_LENGTH <= secret.length(); start++) {
            ofPart(secret, start, start + EXCERPT_LENGTH);
        }
        for (int at = 1; at < text.length(); at++) {
            int length = isQuote(at - 1) ? sharedLength(secret, 0, at) : 0;
            if (length > 0 && (text.startsWith("...", at + length) || (length > 2 && isQuote(at + length)))) {
                found.set(at, at + length);
            }
        }
    }

    private int first(String part) {
        return part.isEmpty() ? -1 : text.indexOf(part);
    }

    private void markAround(String secret, int inSecret, int inText) {
        int back = 0;
        while (back < Math.min(inSecret, inText) && secret.charAt(inSecret - back - 1) == at(inText - back - 1)) {
            back++;
        }
        found.set(inText - back, inText + sharedLength(secret, inSecret, inText));
    }

    private int sharedLength(String secret, int inSecret, int inText) {
        int length = 0;
        while (inSecret + length < secret.length()
                && inText + length < text.length()
                && secret.charAt(inSecret + length) == text.charAt(inText + length)) {
            length++;
        }
        return length;
    }

    /** An address such as 127.0.0.1 counts as one word, so that a secret of "1" is not found in it. */
    private boolean continuesWord(int index, int direction) {
        return Character.isLetterOrDigit(at(index))
                || (at(index) == '.'
                        && Character.isDigit(at(index + direction))
                        && Character.isDigit(at(index - direction)));
    }

    private boolean isQuote(int index) {
        return QUOTES.indexOf(at(index)) >= 0;
    }

    private char at(int index) {
        return index >= 0 && index < text.length() ? text.charAt(index) : ' ';
    }
}
