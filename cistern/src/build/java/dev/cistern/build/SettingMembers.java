package dev.cistern.build;

import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.stream.Collectors;

/** The Java source of the members that one setting has: its constant, its getter and setter, and its builder method. */
record SettingMembers(SettingRow row) {
    /** The flags that are addressed to the generator. Each other flag is a method of {@code Setting}. */
    private static final List<String> GENERATOR_FLAGS = List.of("jdbcOnly", "computed");

    private static final Map<String, String> DURATION_FACTORIES =
            Map.of("ms", "ofMillis", "s", "ofSeconds", "m", "ofMinutes");

    String constant() {
        String calls = row.flags().stream()
                .filter(flag -> !GENERATOR_FLAGS.contains(flag))
                .map(flag -> "." + flag + (flag.endsWith(")") ? "" : "()"))
                .collect(Collectors.joining());
        return """
                /** %s */
                public static final Setting<%s> %s = Setting.of("%s", %s.class, %s)%s;
                """.formatted(javadoc(), row.type(), constantName(), row.name(), row.type(), defaultValue(), calls);
    }

    String accessors() {
        String type = row.hasDefault() ? unboxedType() : "@Nullable " + row.type();
        String property =
                Character.toUpperCase(row.name().charAt(0)) + row.name().substring(1);
        String value = row.flags().contains("computed")
                ? row.group() + "Settings." + row.name() + "(settings())"
                : "settings()." + (row.hasDefault() ? "require" : "get") + "(" + reference() + ")";
        String getter = """
                /** See {@link #set%s}. */
                public %s %s() {
                    return %s;
                }
                """.formatted(property, type, (type.equals("boolean") ? "is" : "get") + property, value);
        String setter = """
                /** %s */
                public void set%s(%s %s) {
                    set(%s, %s);
                }
                """.formatted(javadoc(), property, type, row.name(), reference(), row.name());
        return getter + "\n" + setter;
    }

    String builderMethod(String builderType) {
        return """
                /** %s */
                public %s %s(%s %s) {
                    return set(%s, %s);
                }
                """.formatted(javadoc(), builderType, row.name(), unboxedType(), row.name(), reference(), row.name());
    }

    /** Returns the constant's name as other classes write it, such as {@code PoolSettings.MAX_SIZE}. */
    String reference() {
        return row.group() + "Settings." + constantName();
    }

    String constantName() {
        return row.name().replaceAll("[A-Z]", "_$0").toUpperCase(Locale.ROOT);
    }

    String qualifiedType() {
        return switch (row.type()) {
            case "Integer", "Boolean", "String" -> "java.lang." + row.type();
            case "Duration" -> "java.time.Duration";
            case "CommonDataSource" -> "javax.sql.CommonDataSource";
            default -> "dev.cistern." + row.type();
        };
    }

    private String unboxedType() {
        return switch (row.type()) {
            case "Integer" -> "int";
            case "Boolean" -> "boolean";
            default -> row.type();
        };
    }

    private String javadoc() {
        return row.meaning().replaceAll("`([^`]*)`", "{@code $1}");
    }

    private String defaultValue() {
        if (!row.hasDefault()) {
            return "null";
        }
        String text = row.defaultValue();
        return switch (row.type()) {
            case "Integer", "Boolean" -> text;
            case "String" -> '"' + text + '"';
            case "Duration" -> text.equals("0") ? "Duration.ZERO" : duration(text);
            default -> row.type() + "." + text.toUpperCase(Locale.ROOT);
        };
    }

    private String duration(String text) {
        String unit = text.replaceFirst("^\\d+", "");
        if (!DURATION_FACTORIES.containsKey(unit)) {
            throw new IllegalArgumentException(
                    "Give the default of " + row.name() + " in whole ms, s or m, not as " + text);
        }
        return "Duration." + DURATION_FACTORIES.get(unit) + "(" + text.replace(unit, "") + ")";
    }
}
