package dev.cistern.internal.config;

import java.time.Duration;
import org.jspecify.annotations.Nullable;

/** One setting: its name, type, default and range. The build makes a constant from each row of src/build/settings.txt. */
public final class Setting<T> {
    private final String name;
    private final Class<T> type;
    private final @Nullable T defaultValue;
    private long least;
    private long most = Long.MAX_VALUE;
    private boolean live;
    private boolean secret;
    private boolean verbatim;

    private Setting(String name, Class<T> type, @Nullable T defaultValue) {
        this.name = name;
        this.type = type;
        this.defaultValue = defaultValue;
    }

    static <T> Setting<T> of(String name, Class<T> type, @Nullable T defaultValue) {
        return new Setting<>(name, type, defaultValue);
    }

    /** Makes the setting refuse zero. Every setting refuses a negative number or duration. */
    Setting<T> positive() {
        least = 1;
        return this;
    }

    Setting<T> atMost(long limit) {
        most = limit;
        return this;
    }

    /** Lets the setting be changed while the pool runs. */
    Setting<T> live() {
        live = true;
        return this;
    }

    /** Keeps the value out of every message, because it is or may hold a password. */
    Setting<T> secret() {
        secret = true;
        return this;
    }

    /** Makes empty text a value of its own, not the default, and keeps setters and builders from trimming the text. */
    Setting<T> verbatim() {
        verbatim = true;
        return this;
    }

    public String name() {
        return name;
    }

    public Class<T> type() {
        return type;
    }

    public @Nullable T defaultValue() {
        return defaultValue;
    }

    public boolean isLive() {
        return live;
    }

    public boolean isSecret() {
        return secret;
    }

    boolean isVerbatim() {
        return verbatim;
    }

    void check(T value) {
        if (value instanceof Integer number && (number < least || number > most)) {
            throw refusal(value, "use a number from " + least + (most == Long.MAX_VALUE ? " up" : " to " + most));
        }
        if (value instanceof Duration duration && (duration.isNegative() || (least > 0 && duration.isZero()))) {
            throw refusal(Values.print(value), least > 0 ? "use a duration above 0" : "use a duration of 0 or more");
        }
    }

    IllegalArgumentException refusal(Object value, String advice) {
        return new IllegalArgumentException(
                "Bad setting " + name + (secret ? "" : "=" + Values.quote(value)) + ": " + advice);
    }

    @Override
    public String toString() {
        return name;
    }
}
