package dev.cistern;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import dev.cistern.internal.config.JdbcSettings;
import dev.cistern.internal.config.Masks;
import dev.cistern.internal.config.Settings;
import dev.cistern.internal.session.Secrets;
import dev.cistern.testkit.LogCapture;
import dev.cistern.testkit.server.DatabaseServer;
import dev.cistern.testkit.server.MariaDbServer;
import dev.cistern.testkit.server.PostgresServer;
import dev.cistern.testkit.stub.StubDatabase;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.sql.SQLException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Properties;
import java.util.Random;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import org.h2.jdbcx.JdbcDataSource;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Generated secrets in every form of URL and SQL. No word of a secret may be shown, and the rest must be. */
class MaskingTest {
    /** Each has PW for a password as it is, or BRACED for one in SQL Server's quoting. */
    private static final List<String> URL_FORMS = List.of(
            "jdbc:mysql://app:PW@db1:3306/shop?ssl=true",
            "jdbc:mysql://app@corp:PW@db1/shop?user=me@corp",
            "jdbc:mysql://app:PW@[db1:3306,db2:3306]/shop",
            "jdbc:mysql://(host=db1,password=PW)/shop?ssl=true",
            "jdbc:mysql://(password=PW,host=db1),(host=db2,password=PW)/shop",
            "jdbc:mysql://address=(host=db1)(password=PW)(port=3306)/shop",
            "jdbc:mysql://address=(host=db1)(password=PW),address=(host=db2)/shop",
            "jdbc:postgresql://db1:5432/shop?password=PW",
            "jdbc:postgresql://[::1]:5432/shop?sslpassword=PW&host=db1",
            "jdbc:sqlserver://db1:1433;password=BRACED;databaseName=shop",
            "jdbc:sqlserver://db1;databaseName=shop; password = PW",
            "jdbc:oracle:thin:app/PW@db1:1521:shop",
            "jdbc:oracle:thin:app/\"PW\"@//db1:1521/shop",
            "jdbc:oracle:thin:app/PW@(DESCRIPTION=(ADDRESS=(HOST=db1))(CONNECT_DATA=(SID=shop)))",
            "jdbc:db2://db1:50000/shop:password=PW;user=me@corp;",
            "jdbc:db2://db1:50000/shop:user=app;password=PW;",
            "jdbc:h2:tcp://db1/shop;PASSWORD=PW;IFEXISTS=TRUE",
            "jdbc:teradata://db1/USER=app,OAUTH_SECRET=PW,DATABASE=shop");

    private static final String PUNCTUATION = "?/:,}{&@;% ()#+!-\\";

    private final Random random = new Random(1);

    private record Secret(String text, List<String> words) {
        String in(String form) {
            return form.replace("BRACED", "{" + text.replace("}", "}}") + "}").replace("PW", text);
        }

        void isNotIn(String shown) {
            words.forEach(word -> assertThat(shown).as("with %s", text).doesNotContainIgnoringCase(word));
        }
    }

    @Test
    void aUrlShowsItsHostAndDatabaseAndNoSecret() {
        for (String form : URL_FORMS) {
            for (int i = 0; i < 200; i++) {
                Secret secret = secret();
                String url = secret.in(form);
                Secrets secrets = new Secrets(Settings.DEFAULTS.with(JdbcSettings.URL, url), null);
                for (String shown :
                        List.of(Masks.urls(url), Masks.urls(url + ", " + url), secrets.scrub("no '" + url + "'"))) {
                    secret.isNotIn(shown);
                    assertThat(shown).as(url).contains("db1", "shop", "***");
                }
                for (String fragment : url.split("[?/:,&@;()]", -1)) {
                    secret.isNotIn(secrets.scrub("bad value : " + fragment));
                }
            }
        }
    }

    @Test
    void aDriverThatQuotesItsUrlIsCensored() {
        for (String form : URL_FORMS) {
            try (StubDatabase db = new StubDatabase()) {
                Secret secret = secret();
                String url = db.url() + "?" + secret.in(form);
                db.fail("connect", () -> new SQLException("cannot use " + url, "28000"));
                String shown = shownBy(pool -> pool.setUrl(url));
                secret.isNotIn(shown);
                assertThat(shown).contains("cannot use", "db1");
            }
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:mariadb://127.0.0.1:PW@127.0.0.1:1/shop",
                "jdbc:mariadb://address=(host=127.0.0.1)(port=1)(password=PW)/shop",
                "jdbc:mariadb://127.0.0.1:1/shop?password=PW&sslMode=wrong",
                "jdbc:mysql://127.0.0.1:PW@127.0.0.1:1/shop",
                "jdbc:mysql://(host=127.0.0.1,port=1,password=PW)/shop",
                "jdbc:mysql://127.0.0.1:1/shop?password=PW",
                "jdbc:postgresql://127.0.0.1:1/shop?password=PW",
                "jdbc:h2:mem:shop;IFEXISTS=TRUE;PASSWORD=PW",
            })
    void realDriversErrorsAreCensored(String form) {
        for (int i = 0; i < 25; i++) {
            Secret secret = secret();
            secret.isNotIn(shownWithoutSockets(secret.in(form)));
        }
    }

    @Test
    void aFragmentIsMaskedAndTheDriversComplaintIsKept() {
        assertThat(shownWithoutSockets("jdbc:mariadb://127.0.0.1:Qz7/xK2@127.0.0.1:1/shop"))
                .contains("Incorrect port value : ***")
                .doesNotContain("Qz7", "xK2");
    }

    @Test
    void aDataSourcesUrlIsKnownToo() {
        JdbcDataSource source = new JdbcDataSource();
        source.setURL("jdbc:h2:mem:shop;PASSWORD=Qz7 xK2;Vw9");
        assertThat(shownBy(pool -> pool.setDataSource(source)))
                .contains("URL format error")
                .doesNotContain("Qz7", "xK2", "Vw9");
    }

    @Test
    void serversErrorsShowNoLiteral() {
        for (int i = 0; i < 6; i++) {
            Secret secret = secret("?/:,}&@;% ");
            // MariaDB quotes 80 characters, so the padding moves its cut through the literal.
            String padded = "SETT @" + "a".repeat(56 + 2 * i) + " = 'PW and more to cut off'";
            failsOn(MariaDbServer.shared(), padded, secret, "SQL syntax");
            failsOn(MariaDbServer.shared(), "SET sql_mode = \"PW\" x", secret, "SQL syntax");
            failsOn(PostgresServer.shared(), "SET work_mem = 'PW'", secret, "invalid value for parameter");
            failsOn(PostgresServer.shared(), "SELECT 1 1, $a$PW$a$::int", secret, "syntax error");
            failsOn(PostgresServer.shared(), "DO $$ BEGIN PERFORM 'PW'::int; END $$", secret, "invalid input syntax");
            failsOn(PostgresServer.shared(), "SET a.b = 'PW", secret, "nterminated");
            String shown = shownBy(pool -> {
                pool.setUrl("jdbc:h2:mem:masking");
                pool.setValidateOnConnect(true);
                pool.setValidationQuery(secret.in("SELEC 'PW'"));
            });
            secret.isNotIn(shown);
            assertThat(shown).contains("Syntax error");
        }
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            jdbc:h2:         | SELECT 1                          | SELECT 1
            jdbc:h2:         | SET SCHEMA "A"; SET @a = 'it''s'  | SET SCHEMA "A"; SET @a = '***'
            jdbc:mysql:      | SET @a = "x", @b = 0xCAFE, @c = 1 | SET @a = "***", @b = ***, @c = 1
            jdbc:oracle:     | SET ROLE a IDENTIFIED BY b        | SET ROLE a IDENTIFIED BY ***
            jdbc:oracle:     | CALL f(q'[it's]', '')             | CALL f(q'[***]', '')
            jdbc:postgresql: | DO $$ BEGIN f('x', $a$y$a$); END $$ | DO $$ BEGIN f('***', $a$***$a$); END $$
            jdbc:postgresql: | SELECT E'x' AS a, 'y' AS b        | SELECT E'***' AS a, '***' AS b
            jdbc:postgresql: | SET a = 'x; SET b = 'y'           | SET a = '***'***'
            """)
    void sqlKeepsAllButItsLiterals(String url, String sql, String shown) {
        assertThat(Masks.sql(sql, url)).isEqualTo(shown);
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "jdbc:sqlite:shop.db?foreign_keys=1",
                "jdbc:mysql://db1:3306/shop?user=me@corp&allowPublicKeyRetrieval=true&trustCertificateKeyStoreType=JKS",
                "jdbc:sqlserver://db1:1433;user=me@corp",
                "jdbc:postgresql://[::1]:5432/shop?user=me@corp",
                "jdbc:oracle:thin:@//db1:1521/shop",
                "jdbc:h2:./shop;NON_KEYWORDS=USER,VALUE;USER=me@corp"
            })
    void whatIsNoSecretIsLeftAlone(String url) {
        Settings settings = Settings.DEFAULTS
                .with(JdbcSettings.URL, url)
                .with(JdbcSettings.USERNAME, "orders")
                .with(JdbcSettings.INIT_SQL, "SET a = 1, b = 'on', search_path = 'orders'");
        String message = "error 1 on line 1 for user \"orders\": true, JKS, " + url;
        assertThat(new Secrets(settings, null).scrub(message)).isEqualTo(message);
    }

    @ParameterizedTest
    @ValueSource(strings = {"maxSize", "leaseMode", "driverClassName"})
    void aUrlInTheWrongSettingIsRefusedWithoutItsPassword(String key) {
        Properties properties = new Properties();
        properties.setProperty("url", "jdbc:h2:mem:");
        properties.setProperty(key, "jdbc:mysql://app:Qz7@db1/shop");
        assertThat(shownBy(pool -> pool.configure(properties))).contains(key).doesNotContain("Qz7");
    }

    /** Masking runs while a failure is being reported, so it must not fail itself. */
    @Test
    void aPasswordIsMaskedWhateverTheOtherSettingsHold() {
        String[] pieces = "' \" $ $$ E' q' \\ /* */ -- ` [ ] ( ) { } ; , & ? : // / @ % = pwd= init= a 1234 jdbc: \n \0"
                .split(" ", -1);
        List<String> databases = List.of("postgresql", "mysql", "oracle", "sqlserver", "h2", "sqlite", "other");
        for (int i = 0; i < 10_000; i++) {
            String noise = random.ints(random.nextInt(10), 0, pieces.length)
                    .mapToObj(piece -> pieces[piece])
                    .collect(Collectors.joining());
            Settings settings = Settings.DEFAULTS
                    .with(JdbcSettings.URL, "jdbc:" + databases.get(i % databases.size()) + ":" + noise)
                    .with(JdbcSettings.INIT_SQL, noise)
                    .with(JdbcSettings.PASSWORD, "Qz7xK2");
            assertThat(new Secrets(settings, null).scrub(noise + "Qz7xK2")).doesNotContain("Qz7");
        }
    }

    private static void failsOn(DatabaseServer server, String initSql, Secret secret, String complaint) {
        String shown = shownBy(pool -> {
            pool.setUrl(server.url());
            pool.setUsername(server.user());
            pool.setPassword(server.password());
            pool.setInitSql(secret.in(initSql));
        });
        secret.isNotIn(shown);
        assertThat(shown).contains(complaint);
    }

    /** A driver that misreads a URL may take any part of it for a host, so it is left no way to reach one. */
    private static String shownWithoutSockets(String url) {
        return shownBy(pool -> {
            pool.setUrl(url);
            pool.addDriverProperty("socketFactory", "no.such.Factory");
        });
    }

    /** Everything that a pool which cannot connect throws, logs and shows. */
    private static String shownBy(Consumer<CisternDataSource> settings) {
        StringWriter shown = new StringWriter();
        try (LogCapture log = new LogCapture();
                CisternDataSource pool = new CisternDataSource()) {
            pool.setMinSize(0);
            pool.setAcquireTimeout(Duration.ofSeconds(20));
            Throwable failure = catchThrowable(() -> {
                settings.accept(pool);
                pool.start();
            });
            assertThat(failure).isNotNull();
            failure.printStackTrace(new PrintWriter(shown, true));
            pool.concealSecrets();
            return shown + log.everything() + pool.getUrl() + pool.getInitSql() + pool.getValidationQuery();
        }
    }

    private Secret secret() {
        return secret(PUNCTUATION);
    }

    /** Words that no message has by chance, with punctuation between and around them. */
    private Secret secret(String punctuation) {
        StringBuilder text = new StringBuilder();
        List<String> words = new ArrayList<>();
        int count = 1 + random.nextInt(4);
        for (int i = 0; i <= count; i++) {
            boolean inside = i > 0 && i < count;
            for (int marks = inside ? 1 + random.nextInt(2) : random.nextInt(4) / 3; marks > 0; marks--) {
                text.append(punctuation.charAt(random.nextInt(punctuation.length())));
            }
            if (i < count) {
                words.add("Qz" + Integer.toString(36 + random.nextInt(1 << (1 + random.nextInt(30))), 36));
                text.append(words.get(i));
            }
        }
        return new Secret(text.toString(), words);
    }
}
