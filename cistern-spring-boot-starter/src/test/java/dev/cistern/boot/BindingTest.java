package dev.cistern.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.testkit.server.PostgresServer;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import javax.sql.DataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.jdbc.DataSourceBuilder;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;
import org.springframework.core.io.ClassPathResource;
import org.springframework.jdbc.core.JdbcTemplate;
import org.springframework.jdbc.datasource.SimpleDriverDataSource;
import org.yaml.snakeyaml.Yaml;

class BindingTest {
    @Configuration(proxyBeanMethods = false)
    static class TwoPools {
        // sample: boot-two-pools
        @Bean
        @Primary
        @ConfigurationProperties("app.orders")
        CisternDataSource orders() {
            return new CisternDataSource();
        }

        @Bean
        @ConfigurationProperties("app.reports")
        DataSource reports() {
            return DataSourceBuilder.create().type(CisternDataSource.class).build();
        }
        // end sample
    }

    @Configuration(proxyBeanMethods = false)
    static class OnBootsPrefix {
        @Bean
        @ConfigurationProperties(prefix = "spring.datasource", ignoreUnknownFields = false)
        CisternDataSource dataSource() {
            return new CisternDataSource();
        }
    }

    @Test
    void propertiesAndVariablesReachThePoolAndTheDriver() {
        try (App app = new App()
                .on(PostgresServer.shared())
                .with(
                        "wait=3s",
                        "spring.datasource.name=orders",
                        "spring.datasource.cistern.acquire-timeout=${wait}",
                        "spring.datasource.cistern.max-size=4",
                        "spring.datasource.cistern.leaseMode=Transaction",
                        "spring.datasource.cistern.driver.ApplicationName=from-file")
                .variable("SPRING_DATASOURCE_CISTERN_MAX_SIZE", "7")
                .variable("SPRING_DATASOURCE_CISTERN_MINSIZE", "1")
                .variable("SPRING_DATASOURCE_CISTERN_DRIVER_CLASS_NAME", "org.postgresql.Driver")
                .variable("SPRING_DATASOURCE_CISTERN_DRIVER_APPLICATIONNAME", "from-variable")
                .start()) {
            CisternDataSource pool = app.pool();
            assertThat(pool.getName()).isEqualTo("orders");
            assertThat(pool.getAcquireTimeout()).isEqualTo(Duration.ofSeconds(3));
            assertThat(pool.getMaxSize()).isEqualTo(7);
            assertThat(pool.getMinSize()).isOne();
            assertThat(pool.getLeaseMode()).isEqualTo(LeaseMode.TRANSACTION);
            assertThat(pool.getDriverClassName()).isEqualTo("org.postgresql.Driver");
            assertThat(pool.getDriver()).isEqualTo(Map.of("ApplicationName", "from-variable"));
            pool.setAcquireTimeout(Duration.ofSeconds(30));
            assertThat(app.query("show application_name")).isEqualTo("from-variable");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            spring.datasource.cistern.acquire-timeout | 30 | add a unit
            SPRING_DATASOURCE_CISTERN_ACQUIRE_TIMEOUT | 30 | add a unit
            spring.datasource.cistern.max-sise        | 30 | did you mean maxSize
            SPRING_DATASOURCE_CISTERN_MAXSISE         | 30 | did you mean maxSize
            spring.datasource.cistern.min-size        | 30 | it is above maxSize
            spring.datasource.hikari.maximum-pool-size | x | maximum-pool-size: refused
            """)
    void aBadSettingStopsTheStart(String key, String value, String advice) {
        App app = key.contains(".") ? new App().with(key + "=" + value) : new App().variable(key, value);
        assertThatThrownBy(app::start).hasMessageContaining(advice);
    }

    @Test
    void oneStartNamesEveryBadKey() {
        App app = new App()
                .with(
                        "spring.datasource.hikari.maximum-pool-size=many",
                        "spring.datasource.hikari.idle-timeout=long",
                        "spring.datasource.cistern.max-sise=3",
                        "spring.datasource.cistern.cachePrepStmts=true");
        assertThatThrownBy(app::start)
                .hasMessageContainingAll("maximum-pool-size", "idle-timeout", "max-sise", "cachePrepStmts");
    }

    @Test
    void aPasswordIsNotTrimmed() {
        try (App app = new App()
                .variable("SPRING_DATASOURCE_CISTERN_PASSWORD", " a b ")
                .start()) {
            assertThat(app.pool().getPassword()).isEqualTo(" a b ");
        }
    }

    @Test
    void hikarisKeysAreHonouredAndOursWin() {
        try (App app = new App()
                .on(PostgresServer.shared())
                .with(
                        "spring.datasource.hikari.maximum-pool-size=25",
                        "spring.datasource.hikari.connection-timeout=1234",
                        "spring.datasource.hikari.catalog=ignored-by-the-driver",
                        "spring.datasource.hikari.data-source-properties.ApplicationName=old",
                        "spring.datasource.tomcat.max-active=3",
                        "spring.datasource.cistern.acquire-timeout=40s")
                .variable("SPRING_DATASOURCE_HIKARI_MAX_LIFETIME", "600000")
                .start()) {
            assertThat(app.pool().getMaxSize()).isEqualTo(25);
            assertThat(app.pool().getMaxLifetime()).isEqualTo(Duration.ofMinutes(10));
            assertThat(app.pool().getAcquireTimeout()).isEqualTo(Duration.ofSeconds(40));
            assertThat(app.pool().getCatalog()).isNull();
            assertThat(app.query("show application_name")).isEqualTo("old");
        }
    }

    @Test
    void tomcatsKeysAreHonouredIfItIsNamedAsTheFormerPool() {
        try (App app = new App()
                .with("cistern.migration.from=tomcat")
                .with("spring.datasource.tomcat.max-active=3", "spring.datasource.tomcat.max-wait=25000")
                .start()) {
            assertThat(app.pool().getMaxSize()).isEqualTo(3);
            assertThat(app.pool().getAcquireTimeout()).isEqualTo(Duration.ofSeconds(25));
            assertThat(app.query("select 1")).isEqualTo("1");
        }
    }

    @Test
    void anApplicationsOwnPoolsAreBoundNamedAndWatched() {
        PostgresServer server = PostgresServer.shared();
        try (App app = new App()
                .configuration(TwoPools.class)
                .with(
                        "app.orders.url=" + server.url(),
                        "app.orders.username=" + server.user(),
                        "app.orders.password=" + server.password(),
                        "app.orders.driver.ApplicationName=orders",
                        "app.reports.url=jdbc:h2:mem:reports",
                        "app.reports.idle-timeout=90s")
                .variable("APP_REPORTS_MAX_SIZE", "3")
                .start()) {
            assertThat(app.query("show application_name")).isEqualTo("orders");
            assertThat(app.pool("reports").getName()).isEqualTo("reports");
            assertThat(app.pool("reports").getMaxSize()).isEqualTo(3);
            assertThat(app.pool("reports").getIdleTimeout()).isEqualTo(Duration.ofSeconds(90));
            app.pool("reports").pause();
            assertThat(app.health("healthForPath('db', 'reports').details['state']"))
                    .isEqualTo("PAUSED");
            assertThat(app.health("healthForPath('db').components.keySet()")).isEqualTo("orders,reports");
        }
    }

    @ParameterizedTest
    @CsvSource({"app.orders.idle-timeout=30, add a unit", "app.reports.max-sise=3, did you mean maxSize"})
    void anApplicationsOwnPoolRefusesBadSettingsToo(String property, String advice) {
        assertThatThrownBy(new App().configuration(TwoPools.class).with(property)::start)
                .hasStackTraceContaining(advice);
    }

    @Test
    void aPoolCanBeBoundToBootsOwnPrefix() {
        try (App app = new App()
                .configuration(OnBootsPrefix.class)
                .with(
                        "spring.datasource.url=jdbc:h2:mem:bound",
                        "spring.datasource.generate-unique-name=false",
                        "spring.datasource.hikari.auto-commit=false",
                        "spring.datasource.cistern.max-size=3")
                .start()) {
            assertThat(app.pool().getMaxSize()).isEqualTo(3);
            assertThat(app.pool().getAutoCommit()).isNull();
            assertThat(app.query("select 1")).isEqualTo("1");
        }
    }

    /** Flyway and Liquibase derive a data source when they are given a login of their own. */
    @Test
    void dataSourceBuilderBuildsAndDerives() {
        PostgresServer server = PostgresServer.shared();
        try (CisternDataSource pool = DataSourceBuilder.create()
                .type(CisternDataSource.class)
                .url(server.url())
                .username(server.user())
                .password(server.password())
                .build()) {
            DataSource derived = DataSourceBuilder.derivedFrom(pool)
                    .type(SimpleDriverDataSource.class)
                    .build();
            for (DataSource source : List.of(pool, derived)) {
                assertThat(new JdbcTemplate(source).queryForObject("select current_user", String.class))
                        .isEqualTo(server.user());
            }
        }
    }

    @Test
    void theIdeMetadataDescribesEverySetting() throws IOException {
        String json = new ClassPathResource("META-INF/spring-configuration-metadata.json")
                .getContentAsString(StandardCharsets.UTF_8);
        List<Map<String, Object>> properties =
                new Yaml().<Map<String, List<Map<String, Object>>>>load(json).get("properties");
        assertThat(properties)
                .contains(Map.of(
                        "name", "spring.datasource.cistern.max-size",
                        "type", "java.lang.Integer",
                        "description", "The maximum number of connections, including any being opened or closed.",
                        "defaultValue", 10))
                .extracting(property -> PropertyGroup.fold((String) property.get("name")))
                .containsAll(JdbcSettings.ALL.stream()
                        .map(setting -> PropertyGroup.fold(PoolProperties.PREFIX + setting.name()))
                        .toList());
    }
}
