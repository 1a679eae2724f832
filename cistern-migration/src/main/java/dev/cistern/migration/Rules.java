package dev.cistern.migration;

import static dev.cistern.migration.Outcome.needless;
import static dev.cistern.migration.Outcome.to;

import dev.cistern.Isolation;
import dev.cistern.migration.Table.Rule;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.ToIntFunction;
import java.util.stream.Stream;
import javax.sql.CommonDataSource;
import org.jspecify.annotations.Nullable;

/** The rules that several peers share. */
final class Rules {
    static final String DRIVER = "driver.";

    /** The peers' names for the most connections that may be open. */
    static final List<String> CAPS = List.of("maxActive", "maxTotal", "maximumPoolSize", "maxPoolSize");

    static final String TEST_ON_BORROW = "True: a `validationInterval` of 0. False or unset: Cistern's 500 ms";
    static final String VALIDATION_SECONDS = "`validationTimeout`, read as seconds. 0 or less: Cistern's 3 s";
    static final Outcome COMMITS_ON_RETURN = Outcome.refused(
            "Cistern rolls back on return, so work that relies on this would be lost. Commit in the application, then remove it");

    private static final int CISTERNS_MAX_SIZE = 10;

    private Rules() {}

    static Rule text(String setting) {
        return (value, given) -> {
            if (setting.matches("url|driverClassName") && value.text().matches("(?s)[\"'].*")) {
                throw value.bad("write it as it is");
            }
            return to(setting, value.text());
        };
    }

    static Rule flag(String setting) {
        return (value, given) -> to(setting, value.flag());
    }

    static Rule millis(String setting) {
        return (value, given) -> to(setting, value.millis());
    }

    static Rule seconds(String setting) {
        return (value, given) -> to(setting, value.seconds());
    }

    static void containersAttributes(Table table) {
        table.row("type factory auth scope singleton description closeMethod", needless("only the container reads it"));
    }

    static Outcome testOnBorrow(Value value, Given given) {
        return value.flag()
                ? to("validationInterval", Duration.ZERO)
                        .remark("a check before every loan; Cistern's default is faster")
                : needless("Cistern checks any connection that has not answered within validationInterval");
    }

    static Outcome validationSeconds(Value value, Given given) {
        return value.seconds().isZero()
                ? needless("Cistern never lets a check hang; see validationTimeout")
                : to("validationTimeout", value.seconds());
    }

    /** The rule, unless one of these settings is there to take this one's place. */
    static Rule unless(String rivals, Rule rule) {
        return (value, given) -> {
            for (String name : rivals.split(" ", -1)) {
                Value rival = given.get(name);
                if (rival != null) {
                    return needless(rival.key() + " takes its place");
                }
            }
            return rule.apply(value, given);
        };
    }

    /** The cap of a pool that calls it {@code maxActive}, and whose users often write DBCP2's name instead. */
    static void maxActive(Table table, String description, int byDefault, ToIntFunction<Given> maximum) {
        Rule rule = (value, given) -> to("maxSize", maximum.applyAsInt(given));
        table.row("maxActive", description, rule)
                .unset(given ->
                        given.has("maxTotal") ? null : defaultMaximum(given, byDefault, "initialSize", "minIdle"));
        table.leftovers("maxTotal", "DBCP2's name for the cap: `maxSize`", unless("maxActive", rule));
    }

    /** The value that the rows of {@link #maxActive} read. */
    static Value givenMaxActive(Given given, int byDefault) {
        return given.or(given.has("maxActive") ? "maxActive" : "maxTotal", byDefault);
    }

    static Outcome password(Value value) {
        String trimmed = value.text();
        String exact = value.raw().toString();
        return exact.equals(trimmed)
                ? to("password", exact)
                : to("password", exact).remark("with the spaces around it");
    }

    static Outcome dataSource(Value value, Given given) {
        return value.raw() instanceof CommonDataSource source
                ? to("dataSource", source)
                : Outcome.refused("it must be a data source object");
    }

    static Outcome lookUp(Value value, Given given) {
        return to("dataSource", Sources.lookUp(value)).remark("looked up in JNDI");
    }

    static Outcome driverProperties(Map<String, Value> properties) {
        Outcome outcome = Outcome.NOTHING;
        for (Map.Entry<String, Value> property : properties.entrySet()) {
            Value value = property.getValue();
            // Code may give an enum or a path, which the peers pass on as text.
            boolean object = !value.isText() && !(value.raw() instanceof Map);
            outcome =
                    outcome.and(DRIVER + property.getKey(), object ? value.raw().toString() : value.text());
        }
        return properties.isEmpty() ? needless("it is empty") : outcome;
    }

    static Outcome acquireTimeout(Duration zeroIsForEver) {
        return zeroIsForEver.isZero()
                ? to("acquireTimeout", Outcome.FOR_EVER).remark("for ever; in Cistern 0 means no wait")
                : to("acquireTimeout", zeroIsForEver);
    }

    /** A size, cut to the maximum as the peers cut it. */
    static Outcome size(String setting, int wanted, int maximum) {
        Outcome outcome = to(setting, Math.max(0, Math.min(wanted, maximum)));
        return wanted > maximum ? outcome.remark("cut to the maximum") : outcome;
    }

    /** A peer's default size, if it is to be carried over. */
    static @Nullable Integer defaultSize(Given given, int size) {
        // Cistern keeps one connection to a database that each connection would have its own copy of.
        boolean privateDatabase = database(given).matches("jdbc:(h2:mem:|sqlite:(file:)?(:memory:)?)([;? ].*)?");
        return given.withDefaults() && (!privateDatabase || database(given).contains("cache=shared")) ? size : null;
    }

    /** A peer's default maximum, which is also needed when one of these sizes would not fit under Cistern's. */
    static @Nullable Integer defaultMaximum(Given given, int maximum, String... sizes) {
        return Stream.of(sizes).anyMatch(size -> given.or(size, 0).number() > CISTERNS_MAX_SIZE)
                ? Integer.valueOf(maximum)
                : defaultSize(given, maximum);
    }

    static Outcome isolation(Value value, Given given) {
        String name = Keys.fold(value.text()).replaceFirst("^transaction", "");
        if (value.digits().matches("-\\d+|0") || name.equals("none")) {
            return needless("the driver's level holds");
        }
        for (Isolation isolation : Isolation.values()) {
            if (name.equals(Keys.fold(isolation.name())) || value.digits().equals("" + isolation.level())) {
                return to("transactionIsolation", isolation.name().toLowerCase(Locale.ROOT));
            }
        }
        throw value.bad("use READ_UNCOMMITTED, READ_COMMITTED, REPEATABLE_READ or SERIALIZABLE, or JDBC's number for"
                + " one. Set a vendor's own level in the init SQL");
    }

    /** Cistern refuses a catalog that the driver ignores, where the peers never noticed. */
    static Outcome catalog(Value value, Given given) {
        return isOneOf(given, "postgresql|h2|oracle|sqlite")
                ? needless("this driver ignores it; the URL names the database")
                : to("catalog", value.text());
    }

    /** Likewise for a schema. */
    static Outcome schema(Value value, Given given) {
        boolean schemasAreDatabases = database(given).matches("(?s).*(databaseterm|catalogterm)=schema.*");
        return isOneOf(given, "mysql|mariadb|sqlserver|sqlite") && !schemasAreDatabases
                ? needless("this driver ignores it")
                : to("schema", value.text());
    }

    static boolean isOneOf(Given given, String products) {
        return database(given).matches("(?s)(jdbc:([\\w-]+:)?|(\\w+\\.)*)(" + products + ")[:.].*");
    }

    /** What tells the database: its source's class or its URL, followed by the driver's properties. Never printed. */
    private static String database(Given given) {
        StringBuilder text = new StringBuilder();
        for (String name :
                List.of("dataSource", "dataSourceClassName", "url", "jdbcUrl", "driverClassName", "driverClass")) {
            Value value = given.get(name);
            if (value != null && text.isEmpty()) {
                text.append(
                        value.isText() ? value.text() : value.raw().getClass().getName());
            }
        }
        return text.append(' ')
                .append(given.or("dataSourceProperties", "").raw())
                .toString()
                .toLowerCase(Locale.ROOT);
    }
}
