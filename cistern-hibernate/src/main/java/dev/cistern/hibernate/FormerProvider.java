package dev.cistern.hibernate;

import java.lang.System.Logger.Level;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Predicate;

/** Tells whether an application's {@code hibernate.hikari.*} keys were in force before it named Cistern's provider. */
final class FormerProvider {
    static final String FROM = "cistern.migration.from";
    static final String HIKARI = "hibernate.hikari.";

    private static final String C3P0 = "hibernate.c3p0.";
    private static final String PROXOOL = "hibernate.proxool.";
    private static final List<String> OTHER_POOLS =
            List.of(C3P0, PROXOOL, "hibernate.vibur.", "hibernate.agroal.", "hibernate.oracleucp.");

    private FormerProvider() {}

    /** Hibernate takes the first pool that has both keys and its integration jar, and puts two ahead of HikariCP. */
    static boolean wasHikari(Map<String, Object> configuration, Predicate<String> classPath) {
        Object from = configuration.get(FROM);
        String named = from == null ? "" : from.toString().strip();
        Predicate<String> hasKeys = prefix -> !keys(prefix, configuration).isEmpty();
        return switch (named.toLowerCase(Locale.ROOT)) {
            case "hikari" -> true;
            case "none" -> false;
            case "" ->
                hasKeys.test(HIKARI)
                        && classPath.test("org.hibernate.hikaricp.internal.HikariCPConnectionProvider")
                        && !(hasKeys.test(C3P0) && classPath.test("org.hibernate.c3p0.internal.C3P0ConnectionProvider"))
                        && !(hasKeys.test(PROXOOL)
                                && classPath.test("org.hibernate.proxool.internal.ProxoolConnectionProvider"));
            default ->
                throw new IllegalArgumentException("Bad setting " + FROM + "='" + named + "': use hikari or none");
        };
    }

    /** Names, in one warning, the other pools' keys and these further ones. */
    static void warnOfUnused(Map<String, Object> configuration, boolean wasHikari, List<String> further) {
        List<String> unused = new ArrayList<>(wasHikari ? List.of() : keys(HIKARI, configuration));
        OTHER_POOLS.forEach(prefix -> unused.addAll(keys(prefix, configuration)));
        unused.addAll(further);
        if (!unused.isEmpty()) {
            String advice = wasHikari
                    ? ". They had none under Hibernate's HikariCP provider either"
                    : ". Of other pools' keys Cistern translates only HikariCP's, if Hibernate would have chosen it or "
                            + FROM + " is hikari";
            System.getLogger("dev.cistern.migration")
                    .log(
                            Level.WARNING,
                            "These keys have no effect: " + String.join(", ", unused) + advice
                                    + ". Remove them, or rewrite them under hibernate.cistern");
        }
    }

    private static List<String> keys(String prefix, Map<String, Object> configuration) {
        return HibernateSettings.under(prefix, configuration).keySet().stream()
                .map(key -> prefix + key)
                .sorted()
                .toList();
    }
}
