package dev.cistern.boot;

import dev.cistern.migration.Peer;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The pools that Boot 3 and 4 choose from, in the order in which they prefer them. */
enum BootPool {
    HIKARI("hikari", Peer.HIKARICP, "com.zaxxer.hikari.HikariDataSource"),
    TOMCAT("tomcat", Peer.TOMCAT_JDBC, "org.apache.tomcat.jdbc.pool.DataSource"),
    DBCP2("dbcp2", null, "org.apache.commons.dbcp2.BasicDataSource"),
    ORACLE_UCP("oracleucp", null, "oracle.ucp.jdbc.PoolDataSourceImpl", "oracle.jdbc.OracleConnection");

    final String word;

    /** Null if Cistern cannot translate this pool's settings. */
    final @Nullable Peer peer;

    @SuppressWarnings("ImmutableEnumChecker") // It comes from List.of.
    private final List<String> classes;

    BootPool(String word, @Nullable Peer peer, String... classes) {
        this.word = word;
        this.peer = peer;
        this.classes = List.of(classes);
    }

    /** The pool that Boot would take from a class path that has these classes. */
    static Optional<BootPool> firstOn(Predicate<String> classPath) {
        return Arrays.stream(values())
                .filter(pool -> pool.classes.stream().allMatch(classPath))
                .findFirst();
    }

    String prefix() {
        return "spring.datasource." + word;
    }
}
