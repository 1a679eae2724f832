package dev.cistern;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.PoolSettings;
import dev.cistern.internal.config.Settings;
import dev.cistern.testkit.Await;
import java.lang.management.ManagementFactory;
import java.lang.reflect.Proxy;
import java.sql.Connection;
import java.sql.SQLException;
import java.time.Duration;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import javax.management.Attribute;
import javax.management.JMException;
import javax.management.MBeanAttributeInfo;
import javax.management.MBeanServer;
import javax.management.ObjectName;
import javax.naming.Context;
import javax.naming.NamingException;
import javax.naming.Reference;
import javax.naming.StringRefAddr;
import javax.sql.DataSource;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** JMX and JNDI. */
class ManagementTest extends PoolFixture {
    private static final MBeanServer SERVER = ManagementFactory.getPlatformMBeanServer();
    private static final String AWKWARD_NAME = "a,b=c:*\"";

    private ObjectName name;

    @BeforeEach
    void enable() throws Exception {
        pool.setJmx(true);
        pool.setName(AWKWARD_NAME);
        name = new ObjectName("dev.cistern:type=Pool,name=" + ObjectName.quote(AWKWARD_NAME));
    }

    @Test
    void showsCountsAndTakesLiveSettingsAndOperations() throws Exception {
        startFull(2);
        try (Connection held = pool.getConnection()) {
            assertThat(List.of(read("InUse"), read("Idle"), read("Borrows"), read("AcquireTimeout")))
                    .containsExactly(1, 1, 1L, "30s");
            assertThat((String[]) read("Holders")).singleElement().asString().contains("#1 held for");
            assertThat(held.isClosed()).isFalse();
        }
        SERVER.setAttribute(name, new Attribute("MaxSize", 5));
        SERVER.setAttribute(name, new Attribute("AcquireTimeout", "2s"));
        assertThat(List.of(pool.getMaxSize(), pool.getAcquireTimeout())).containsExactly(5, ofSeconds(2));
        assertThatThrownBy(() -> SERVER.setAttribute(name, new Attribute("MaxSize", 1)))
                .hasMessageContaining("minSize");
        assertThatThrownBy(() -> SERVER.setAttribute(name, new Attribute("Schema", "x")))
                .hasMessageContaining("cannot be written");

        SERVER.invoke(name, "purge", null, null);
        awaitStats("all are replaced", stats -> stats.opened() == 4);
        assertThat(read("ClosedEvicted")).isEqualTo(2L);
        SERVER.invoke(name, "resetCounters", null, null);
        assertThat(read("Borrows")).isEqualTo(0L);
        assertThat(SERVER.invoke(name, "health", null, null)).asString().startsWith("UP");

        pool.close();
        assertThat(SERVER.isRegistered(name)).isFalse();
    }

    @Test
    void showsResetsWithTheirMaskedSql() throws Exception {
        pool.setMaxSize(1);
        for (String tenant : List.of("one", "two")) {
            try (Connection connection = pool.getConnection()) {
                execute(connection, "set tenant = '" + tenant + "'");
            }
        }
        assertThat(List.of(read("SessionResets"), read("SessionReplacements"), read("ClosedError")))
                .containsExactly(2L, 2L, 0L);
        assertThat((String[]) read("SessionResetCauses")).containsExactly("2 reset, 2 replaced: set tenant = ?");
        SERVER.invoke(name, "resetCounters", null, null);
        assertThat(List.of(read("SessionResets"), read("SessionReplacements"))).containsOnly(0L);
    }

    @Test
    void everySettingIsThereAndNoSecretIs() throws Exception {
        pool.setUrl(db.url() + "?password=s3cr3t-a");
        pool.setPassword("s3cr3t-b");
        pool.setInitSql("set key = 's3cr3t-c'");
        pool.setValidationQuery("select f('s3cr3t-d')");
        pool.start();
        StringBuilder all = new StringBuilder();
        for (MBeanAttributeInfo attribute : SERVER.getMBeanInfo(name).getAttributes()) {
            all.append(attribute.getName())
                    .append('=')
                    .append(read(attribute.getName()))
                    .append('\n');
        }
        assertThat(all).contains("select f('***')").doesNotContain("s3cr3t");
        assertThat(JdbcSettings.ALL)
                .allSatisfy(setting -> assertThat(all).containsIgnoringCase("\n" + setting.name() + "="));
    }

    @Test
    void aSecondPoolOfTheSameNameIsRefused() throws Exception {
        pool.start();
        try (CisternDataSource twin = CisternDataSource.builder()
                .url(db.url())
                .jmx(true)
                .name(AWKWARD_NAME)
                .build()) {
            assertThatThrownBy(twin::start).hasMessageContaining("another pool has an MBean");
        }
        assertThat(SERVER.isRegistered(name)).isTrue();
    }

    @Test
    void aFailedStartLeavesNoMBean() {
        db.addUser("app", "right");
        assertThatThrownBy(pool::start).isInstanceOf(SQLException.class);
        assertThat(SERVER.isRegistered(name)).isFalse();
    }

    @Test
    void aGeneratedNameGivesWayToAnMBeanThatHasIt() throws Exception {
        String last = PoolSettings.named(Settings.DEFAULTS).require(PoolSettings.NAME);
        String next = "pool-" + (Integer.parseInt(last.substring("pool-".length())) + 1);
        pool.setName(next);
        pool.start();
        try (CisternDataSource unnamed =
                CisternDataSource.builder().url(db.url()).jmx(true).build()) {
            unnamed.start();
            assertThat(unnamed.getName()).isNotEqualTo(next);
            assertThat(SERVER.isRegistered(
                            new ObjectName("dev.cistern:type=Pool,name=" + ObjectName.quote(unnamed.getName()))))
                    .isTrue();
        }
    }

    @Test
    void sendsANotificationForEachKindOfTrouble() throws Exception {
        Set<String> types = ConcurrentHashMap.newKeySet();
        pool.resize(0, 1);
        pool.setStartCheck(StartCheck.CONTINUE);
        pool.setSuspectTimeout(ofSeconds(1));
        pool.setAbandonTimeout(ofSeconds(3));
        pool.setSlowQueryThreshold(ofMillis(1));
        pool.setLogFailedQueries(true);
        pool.start();
        SERVER.addNotificationListener(name, (notification, handback) -> types.add(notification.getType()), null, null);

        try (Connection connection = borrowAfterOneFailedConnect()) {
            db.run("Statement.execute", () -> clock.advanceWithoutWaking(ofMillis(5)))
                    .once();
            execute(connection, "select 1");
            db.fail("Statement.execute", () -> new SQLException("no")).once();
            assertThatThrownBy(() -> execute(connection, "select 1")).isInstanceOf(SQLException.class);
            assertThatThrownBy(() -> pool.getConnection(Duration.ZERO)).isInstanceOf(SQLException.class);
            run(ofSeconds(2), ofMillis(500));
        }
        advanceUntil(ofMillis(500), ofSeconds(4), pool.getConnection()::isClosed);
        borrowAfterOneFailedConnect().close();

        List<String> declared =
                List.of(SERVER.getMBeanInfo(name).getNotifications()[0].getNotifTypes());
        Await.until("eight kinds have arrived", () -> types.size() == 8);
        assertThat(declared).containsAll(types).hasSize(9);
        assertThat(types).doesNotContain("cistern.leaked");
    }

    @Test
    void theJndiFactoryReadsAttributesConcealsSecretsAndLooksNothingUp() throws Exception {
        db.addUser("app", "s3cr3t");
        Reference resource = resource(Map.of(
                "auth",
                "Container",
                "url",
                db.url() + "?password=s3cr3t",
                "username",
                "app",
                "password",
                "s3cr3t",
                "max-size",
                "3",
                "name",
                "java:comp/env/other"));
        Context refusesAll = (Context) Proxy.newProxyInstance(
                getClass().getClassLoader(), new Class<?>[] {Context.class}, (proxy, method, arguments) -> {
                    throw new AssertionError("looked up " + Arrays.toString(arguments));
                });
        try (var made = (CisternDataSource)
                new CisternDataSourceFactory().getObjectInstance(resource, null, refusesAll, null)) {
            made.getConnection().close();
            assertThat(made.getMaxSize()).isEqualTo(3);
            assertThat(made.getPassword() + made.getUrl()).doesNotContain("s3cr3t");
        }
        assertThatThrownBy(() -> new CisternDataSourceFactory()
                        .getObjectInstance(resource(Map.of("maxActive", "3")), null, null, null))
                .isInstanceOf(NamingException.class)
                .hasMessageContaining("did you mean maxSize");
    }

    private Connection borrowAfterOneFailedConnect() throws Exception {
        db.fail("connect", () -> new SQLException("refused", "08001")).once();
        Borrower<Connection> borrower = queueBorrower();
        advanceUntil(ofMillis(50), ofSeconds(1), borrower::isDone);
        return borrower.get();
    }

    private static Reference resource(Map<String, String> attributes) {
        Reference resource = new Reference(DataSource.class.getName());
        attributes.forEach((key, value) -> resource.add(new StringRefAddr(key, value)));
        return resource;
    }

    private Object read(String attribute) throws JMException {
        return SERVER.getAttribute(name, attribute);
    }
}
