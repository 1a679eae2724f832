package example.adapters;

import dev.cistern.CisternDataSource;
import dev.cistern.hibernate.CisternConnectionProvider;
import dev.cistern.jta.Jta;
import dev.cistern.micrometer.CisternMetrics;
import dev.cistern.migration.Peer;
import dev.cistern.migration.Translator;
import dev.cistern.mybatis.MyBatisDataSourceFactory;
import dev.cistern.opentelemetry.CisternTelemetry;
import dev.cistern.report.PoolRecorder;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.opentelemetry.api.OpenTelemetry;
import jakarta.transaction.Status;
import jakarta.transaction.TransactionManager;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Properties;
import org.h2.jdbcx.JdbcDataSource;

/** Uses each adapter far enough to cross its module's borders. The starter, which needs Boot, is only resolved. */
public final class Main {
    private static final String URL = "jdbc:h2:mem:consumer";

    private Main() {}

    public static void main(String[] args) throws Exception {
        migrateAndObserve();
        myBatis();
        hibernate();
        jta();
        System.out.println("adapters work");
    }

    private static void migrateAndObserve() throws SQLException {
        var meters = new SimpleMeterRegistry();
        try (CisternDataSource pool = Translator.from(Peer.HIKARICP)
                        .translate(Map.of("jdbcUrl", URL))
                        .newPool();
                var metrics = new CisternMetrics(pool);
                var telemetry = CisternTelemetry.attach(pool, OpenTelemetry.noop());
                var recorder = PoolRecorder.attach(pool)) {
            metrics.bindTo(meters);
            query(pool.getConnection());
            require(!meters.getMeters().isEmpty(), "Micrometer has no meters");
            require(recorder.report().toHtml().contains("\"findings\""), "The report has no findings");
        }
    }

    private static void myBatis() throws SQLException {
        var properties = new Properties();
        properties.put("url", URL);
        var factory = new MyBatisDataSourceFactory();
        factory.setProperties(properties);
        try (var pool = (CisternDataSource) factory.getDataSource()) {
            query(pool.getConnection());
        }
    }

    private static void hibernate() throws SQLException {
        var provider = new CisternConnectionProvider();
        provider.configure(Map.of("hibernate.connection.url", URL));
        query(provider.getConnection());
        provider.stop();
    }

    private static void jta() throws SQLException {
        var idleManager = (TransactionManager) Proxy.newProxyInstance(
                Main.class.getClassLoader(),
                new Class<?>[] {TransactionManager.class},
                (proxy, method, arguments) ->
                        method.getName().equals("getStatus") ? Status.STATUS_NO_TRANSACTION : null);
        var database = new JdbcDataSource();
        database.setURL(URL);
        try (var pool = new CisternDataSource()) {
            pool.setDataSource(database);
            Jta.attach(pool, idleManager);
            query(pool.getConnection());
        }
    }

    private static void query(Connection connection) throws SQLException {
        try (connection;
                Statement statement = connection.createStatement()) {
            require(statement.executeQuery("select 1").next(), "The query gave no row");
        }
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }
}
