package dev.cistern.boot;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.testkit.LogCapture;
import java.util.HashMap;
import java.util.Map;
import java.util.Properties;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.boot.context.properties.source.ConfigurationPropertySources;
import org.springframework.core.env.MapPropertySource;
import org.springframework.core.env.StandardEnvironment;
import org.springframework.jdbc.core.JdbcTemplate;

class FormerPoolTest {
    @Test
    void keysThatBootNeverBoundLoseNoInsert() {
        try (App app = new App()
                .with("spring.datasource.tomcat.default-auto-commit=false", "spring.datasource.tomcat.max-active=200")
                .start()) {
            JdbcTemplate jdbc = app.context().getBean(JdbcTemplate.class);
            jdbc.execute("create table orders (id int)");
            jdbc.update("insert into orders values (1)");
            assertThat(app.query("select count(*) from orders")).isEqualTo("1");
            assertThat(app.pool().getMaxSize()).isEqualTo(10);
        }
    }

    @ParameterizedTest
    @CsvSource(textBlock = """
            zaxxer,        '',     21, tomcat.max-active dbcp2.max-total
            zaxxer|tomcat, '',     21, tomcat.max-active dbcp2.max-total
            tomcat|dbcp2,  '',     22, hikari.maximum-pool-size dbcp2.max-total
            dbcp2,         '',       , hikari.maximum-pool-size tomcat.max-active dbcp2.max-total
            oracle,        '',       , hikari.maximum-pool-size tomcat.max-active dbcp2.max-total
            nothing,       '',     21, tomcat.max-active dbcp2.max-total
            nothing,       Tomcat, 22, hikari.maximum-pool-size dbcp2.max-total
            zaxxer,        tomcat, 22, hikari.maximum-pool-size dbcp2.max-total
            zaxxer,        none,     , hikari.maximum-pool-size tomcat.max-active dbcp2.max-total
            """)
    void oneGroupIsHonouredAndTheRestAreNamedOnce(String jars, String from, String maxSize, String unused) {
        try (LogCapture log = new LogCapture()) {
            assertThat(settings(jars, from).getProperty("maxSize")).isEqualTo(maxSize);
            String keys = "spring.datasource." + unused.replace(" ", ", spring.datasource.");
            assertThat(log.messages("no effect")).singleElement().asString().contains("effect: " + keys + ". ");
        }
    }

    @Test
    void anUnknownFormerPoolIsRefused() {
        assertThatThrownBy(() -> settings("zaxxer", "c3p0"))
                .hasMessage("Bad setting cistern.migration.from='c3p0': use hikari, tomcat or none");
    }

    private static Properties settings(String jars, String from) {
        Map<String, Object> keys = new HashMap<>();
        keys.put("spring.datasource.hikari.maximum-pool-size", "21");
        keys.put("spring.datasource.tomcat.max-active", "22");
        keys.put("spring.datasource.dbcp2.max-total", "23");
        keys.put(FormerPool.FROM, from);
        StandardEnvironment environment = new StandardEnvironment();
        environment.getPropertySources().addFirst(new MapPropertySource("test", keys));
        ConfigurationPropertySources.attach(environment);
        return FormerPool.inPlaceOfBoots(environment, name -> name.matches(".*(" + jars + ").*"));
    }
}
