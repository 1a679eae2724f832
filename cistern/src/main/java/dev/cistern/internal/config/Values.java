package dev.cistern.internal.config;

import dev.cistern.Isolation;
import dev.cistern.internal.text.Text;
import java.math.BigDecimal;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Arrays;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Turns what people type into a setting's value, and a value back into text. */
public final class Values {
    private static final String AMOUNT = "(-?\\d{1,18}(?:\\.\\d{1,9})?)\\h*(\\p{L}*)";
    private static final String DURATION_FORMS = "250ms, 30s, 10m, 2h or PT30S";

    private Values() {}

    static <T> @Nullable T convert(Setting<T> setting, Object value) {
        Class<T> type = setting.type();
        if (type.isInstance(value) && type != String.class) {
            return type.cast(value);
        }
        if (!(value instanceof CharSequence || value instanceof Number || value instanceof Boolean)) {
            throw setting.refusal(value.getClass().getName(), "expected a " + type.getSimpleName());
        }
        String text = trim(value.toString());
        if (text.isEmpty()) {
            return setting.isVerbatim() ? type.cast(text) : null;
        }
        return type.cast(parse(setting, text));
    }

    /** Writes a value as text that {@link #convert} reads back. */
    public static String print(Object value) {
        if (value instanceof Duration duration) {
            return printDuration(duration);
        }
        return value instanceof Enum<?> choice ? choice.name().toLowerCase(Locale.ROOT) : value.toString();
    }

    /** Removes white space from both ends, including the no-break spaces that come with pasted text. */
    public static String trim(String text) {
        int start = 0;
        int end = text.length();
        while (start < end && isSpace(text.charAt(start))) {
            start++;
        }
        while (end > start && isSpace(text.charAt(end - 1))) {
            end--;
        }
        return text.substring(start, end);
    }

    /** Returns the form of a name in which {@code maxSize}, {@code max-size} and {@code MAX_SIZE} are equal. */
    public static String fold(String name) {
        return trim(name)
                .toLowerCase(Locale.ROOT)
                .replace("-", "")
                .replace("_", "")
                .replace(" ", "");
    }

    /**
     * Quotes a refused value for a message. It is masked and cut to one line, because it may be a URL in the wrong place,
     * or two lines that have run together.
     */
    public static String quote(Object value) {
        return "'" + Text.oneLine(Masks.urls(value.toString()), 80) + "'";
    }

    /** Tries the application's class loader first, because the pool may have been loaded by the application's container. */
    public static Class<?> loadClass(String name) throws ClassNotFoundException {
        try {
            return Class.forName(name, true, Thread.currentThread().getContextClassLoader());
        } catch (ClassNotFoundException e) {
            return Class.forName(name);
        }
    }

    private static boolean isSpace(char c) {
        return Character.isWhitespace(c) || Character.isSpaceChar(c);
    }

    private static Object parse(Setting<?> setting, String text) {
        Class<?> type = setting.type();
        if (type == String.class) {
            return text;
        }
        if (type == Integer.class) {
            try {
                return Integer.valueOf(text);
            } catch (NumberFormatException e) {
                throw setting.refusal(text, "use a whole number, such as 10");
            }
        }
        if (type == Boolean.class) {
            return switch (trim(text).toLowerCase(Locale.ROOT)) {
                case "true", "yes", "on", "1" -> true;
                case "false", "no", "off", "0" -> false;
                default -> throw setting.refusal(text, "use true or false");
            };
        }
        if (type == Duration.class) {
            return parseDuration(setting, text);
        }
        return type.isEnum() ? parseChoice(setting, text) : instantiate(setting, text);
    }

    private static Duration parseDuration(Setting<?> setting, String text) {
        try {
            Matcher amount = Pattern.compile(AMOUNT).matcher(text);
            if (!amount.matches()) {
                return Duration.parse(text);
            }
            BigDecimal number = new BigDecimal(amount.group(1));
            if (amount.group(2).isEmpty()) {
                if (number.signum() != 0) {
                    throw setting.refusal(text, "add a unit, as in " + text + "ms or " + text + "s");
                }
                return Duration.ZERO;
            }
            Duration unit = unit(setting, text, amount.group(2)).getDuration();
            return unit.multipliedBy(number.unscaledValue().longValueExact())
                    .dividedBy(BigDecimal.TEN.pow(number.scale()).longValueExact());
        } catch (DateTimeException | ArithmeticException e) {
            throw setting.refusal(text, "use a duration, such as " + DURATION_FORMS);
        }
    }

    private static ChronoUnit unit(Setting<?> setting, String text, String unit) {
        return switch (unit.toLowerCase(Locale.ROOT)) {
            case "ns" -> ChronoUnit.NANOS;
            case "us", "µs", "μs" -> ChronoUnit.MICROS;
            case "ms", "msec", "millis", "millisecond", "milliseconds" -> ChronoUnit.MILLIS;
            case "s", "sec", "secs", "second", "seconds" -> ChronoUnit.SECONDS;
            case "m", "min", "mins", "minute", "minutes" -> ChronoUnit.MINUTES;
            case "h", "hr", "hrs", "hour", "hours" -> ChronoUnit.HOURS;
            case "d", "day", "days" -> ChronoUnit.DAYS;
            default -> throw setting.refusal(text, "use a duration, such as " + DURATION_FORMS);
        };
    }

    private static Object parseChoice(Setting<?> setting, String text) {
        String wanted = fold(text);
        Object[] choices = setting.type().getEnumConstants();
        for (Object choice : choices) {
            String name = fold(print(choice));
            if (name.equals(wanted)
                    || (choice instanceof Isolation isolation
                            && (wanted.equals("transaction" + name) || text.equals("" + isolation.level())))) {
                return choice;
            }
        }
        throw setting.refusal(
                text, "use one of " + Arrays.stream(choices).map(Values::print).toList());
    }

    private static Object instantiate(Setting<?> setting, String className) {
        Class<?> type = setting.type();
        try {
            return loadClass(className).asSubclass(type).getConstructor().newInstance();
        } catch (ReflectiveOperationException | ClassCastException | LinkageError e) {
            String why = setting.isSecret() ? "" : " (" + e + ")";
            throw setting.refusal(
                    className,
                    "give a " + type.getSimpleName() + ", or name a class of one with a public no-argument constructor"
                            + why);
        }
    }

    private static String printDuration(Duration duration) {
        if (duration.isZero()) {
            return "0";
        }
        if (duration.toNanosPart() == 0) {
            long seconds = duration.toSeconds();
            return seconds % 60 == 0 ? seconds / 60 + "m" : seconds + "s";
        }
        boolean wholeMillis =
                duration.toNanosPart() % 1_000_000 == 0 && duration.abs().toDays() < 1000;
        return wholeMillis ? duration.toMillis() + "ms" : duration.toString();
    }
}
