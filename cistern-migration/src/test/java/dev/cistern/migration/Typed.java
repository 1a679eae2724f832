package dev.cistern.migration;

import java.io.IOException;
import java.io.StringReader;
import java.io.UncheckedIOException;
import java.util.Properties;

/** Settings written in a line, with {@code &} between them. */
final class Typed {
    private Typed() {}

    static Properties properties(String line) {
        Properties properties = new Properties();
        try {
            properties.load(new StringReader(line.replace(" & ", "\n")));
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return properties;
    }
}
