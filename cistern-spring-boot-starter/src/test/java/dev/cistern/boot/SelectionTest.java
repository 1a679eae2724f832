package dev.cistern.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.zaxxer.hikari.HikariDataSource;
import dev.cistern.CisternDataSource;
import dev.cistern.testkit.server.PostgresServer;
import java.lang.reflect.InvocationHandler;
import java.lang.reflect.Proxy;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringBootVersion;
import org.springframework.jdbc.datasource.DriverManagerDataSource;
import org.springframework.util.ClassUtils;

class SelectionTest {
    @Test
    void thisRunSeesOneBootLineAlone() {
        assertThat(SpringBootVersion.getVersion()).isEqualTo(System.getProperty("boot.version"));
        assertThat(ClassUtils.isPresent(OnNoOtherChoice.BOOT_3_POOL, null)).isEqualTo(!App.BOOT_4);
        assertThat(ClassUtils.isPresent(OnNoOtherChoice.BOOT_4_POOL, null)).isEqualTo(App.BOOT_4);
    }

    @Test
    void winsOverHikariAndClosesWithTheApplication() {
        PostgresServer server = PostgresServer.shared();
        CisternDataSource pool;
        try (App app = new App().on(server).start()) {
            pool = (CisternDataSource) app.context().getBean(DataSource.class);
            assertThat(pool.stats().opened()).isZero();
            assertThat(app.query("select current_user")).isEqualTo(server.user());
            assertThat(pool.stats().borrows()).isOne();
            assertThat(pool.getName()).isEqualTo("dataSource");
        }
        assertThat(pool.isClosed()).isTrue();
    }

    @Test
    void withoutAUrlItPoolsTheEmbeddedDatabase() {
        try (App app = new App()
                .with("spring.datasource.type=dev.cistern.CisternDataSource", "spring.datasource.cistern.max-size=3")
                .start()) {
            assertThat(app.query("select current_user")).isEqualTo("SA");
            assertThat(app.pool().getMaxSize()).isEqualTo(3);
        }
    }

    @Test
    void severalHostsTakeThePlaceOfTheUrl() {
        PostgresServer server = PostgresServer.shared();
        String sameButReadOnly = server.url() + (server.url().contains("?") ? "&" : "?")
                + "options=-c%20default_transaction_read_only=on";
        try (App app = new App()
                .with(
                        "spring.datasource.username=" + server.user(),
                        "spring.datasource.password=" + server.password(),
                        "spring.datasource.cistern.max-size=3",
                        "spring.datasource.cistern.hosts=" + sameButReadOnly + ", " + server.url())
                .start()) {
            assertThat(app.query("show transaction_read_only")).isEqualTo("off");
            assertThat(app.pool().capacity()).isEqualTo(6);
        }
    }

    @Test
    void backsOffForAnotherType() {
        try (App app = new App()
                .with("spring.datasource.type=com.zaxxer.hikari.HikariDataSource")
                .start()) {
            assertThat(app.context().getBean(DataSource.class)).isInstanceOf(HikariDataSource.class);
            assertThat(app.health("healthForPath('db').details['database']")).isEqualTo("H2");
        }
    }

    @Test
    void backsOffForTheApplicationsOwnDataSource() {
        DataSource own = new DriverManagerDataSource("jdbc:h2:mem:");
        try (App app = new App().bean(DataSource.class, own).start()) {
            assertThat(app.context().getBean(DataSource.class)).isSameAs(own);
        }
    }

    @Test
    void backsOffWhereNoDataSourceIsWanted() {
        String boots = App.BOOT_4 ? OnNoOtherChoice.BOOT_4_POOL : OnNoOtherChoice.BOOT_3_POOL;
        try (App app = new App().with("spring.autoconfigure.exclude=" + boots).start()) {
            assertThat(app.context().getBeansOfType(DataSource.class)).isEmpty();
        }
    }

    @Test
    void leavesAJndiNameToBoot() {
        assertThatThrownBy(new App().with("spring.datasource.jndi-name=jdbc/absent")::start)
                .hasStackTraceContaining("Failed to look up JNDI DataSource");
    }

    @Test
    void connectionDetailsOverrideEveryProperty() throws Exception {
        PostgresServer server = PostgresServer.shared();
        Class<?> type = Class.forName("org.springframework.boot."
                + (App.BOOT_4 ? "jdbc.autoconfigure" : "autoconfigure.jdbc") + ".JdbcConnectionDetails");
        Object identity = new Object();
        Object details = Proxy.newProxyInstance(
                type.getClassLoader(), new Class<?>[] {type}, (proxy, method, arguments) -> switch (method.getName()) {
                    case "getJdbcUrl" -> server.url();
                    case "getUsername" -> server.user();
                    case "getPassword" -> server.password();
                    default ->
                        method.isDefault()
                                ? InvocationHandler.invokeDefault(proxy, method, arguments)
                                : method.invoke(identity, arguments);
                });
        try (App app = new App()
                .bean(type, details)
                .with("spring.datasource.url=jdbc:h2:mem:", "spring.datasource.cistern.username=nobody")
                .start()) {
            assertThat(app.query("select current_user")).isEqualTo(server.user());
            assertThat(app.pool().stats().borrows()).isOne();
        }
    }

    @Test
    void aStartCheckStopsAnApplicationWhoseLoginIsRefused() {
        App app = new App()
                .on(PostgresServer.shared())
                .with("spring.datasource.cistern.password=wrong", "spring.datasource.cistern.start-check=fail");
        assertThatThrownBy(app::start).hasStackTraceContaining("password authentication failed");
    }
}
