package dev.cistern.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.Gson;
import com.google.gson.JsonParser;
import com.mysql.cj.jdbc.MysqlXADataSource;
import dev.cistern.testkit.server.DatabaseServer;
import java.io.IOException;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DriverManager;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import javax.sql.XAConnection;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Holds the cistern jar's native-image metadata against its source, and against the real drivers. */
class NativeImageMetadataTest {
    private static final Path MAIN = Path.of("../cistern/src/main");
    private static final Path METADATA = MAIN.resolve("resources/META-INF/native-image/dev.cistern/cistern");
    private static final String REFLECTION = "Class\\.forName|loadClass\\(|ServiceLoader\\.load|getResource\\w*\\("
            + "|\\.get(Declared)?(Method|Field|Constructor)s?\\(|\\.find(Virtual|Static\\w*|Special|[GS]etter|Constructor)\\("
            + "|newProxyInstance|newUpdater|getRecordComponents|StandardMBean|interface \\w+MX?Bean";

    /** The build has neither driver, and Java 17 lacks the method that is listed for a subject. */
    private static final Pattern ABSENT = Pattern.compile(".*\\.Subject|oracle\\..*|com\\.microsoft\\..*");

    private static final Map<String, String> SOURCES = new HashMap<>();
    private static final List<Entry> ENTRIES = new ArrayList<>();

    private record Condition(String typeReachable) {}

    private record Member(String name, List<String> parameterTypes) {}

    private record Entry(
            Condition condition, String name, List<Member> methods, List<Member> fields, boolean allDeclaredFields) {
        @SuppressWarnings("UnusedMethod") // Gson calls it.
        Entry {
            methods = Objects.requireNonNullElse(methods, List.of());
            fields = Objects.requireNonNullElse(fields, List.of());
        }

        Stream<String> memberNames() {
            return Stream.concat(methods.stream(), fields.stream()).map(Member::name);
        }
    }

    @BeforeAll
    static void read() throws IOException {
        try (Stream<Path> tree = Files.walk(MAIN.resolve("java"))) {
            for (Path file : tree.filter(Files::isRegularFile).toList()) {
                SOURCES.put(file.getFileName().toString().replace(".java", ""), Files.readString(file));
            }
        }
        String json = Files.readString(METADATA.resolve("reflect-config.json"));
        ENTRIES.addAll(List.of(new Gson().fromJson(json, Entry[].class)));
    }

    @Test
    void onlyTheClassesThatTheMetadataWasWrittenForReflect() {
        assertThat(SOURCES.keySet())
                .filteredOn(name ->
                        Pattern.compile(REFLECTION).matcher(SOURCES.get(name)).find())
                .containsExactlyInAnyOrder(
                        "ApplicationFrames",
                        "CisternDataSource",
                        "Connector",
                        "DriverApi",
                        "LaterMethods",
                        "Origin",
                        "Preloader",
                        "PrivateField",
                        "Secrets",
                        "SessionOpener",
                        "Values",
                        "WatchedConnection");
    }

    @Test
    void theMembersAreThoseThatTheCodeNames() {
        Set<String> named = new HashSet<>(inSource("\\.getMethod\\(\"(\\w+)\""));
        named.addAll(driverMembers("call|require|set"));
        named.addAll(privateFields());
        named.add("<init>");

        assertThat(ENTRIES.stream().flatMap(Entry::memberNames)).hasSameElementsAs(named);
    }

    @Test
    void everyDriverTypeThatIsLoadedByNameIsListed() {
        assertThat(ENTRIES)
                .extracting(Entry::name)
                .containsAll(inSource("CONNECTION = \"([a-z.]+\\.\\w+)\""))
                .containsAll(inSource("DriverApi\\.as\\(\\w+, \"([\\w.]+)\""));
    }

    @Test
    void everyOwnerOfAVarHandleIsListed() {
        assertThat(ENTRIES)
                .filteredOn(Entry::allDeclaredFields)
                .map(entry -> entry.name().replaceAll(".*[.$]", ""))
                .hasSameElementsAs(inSource("findVarHandle\\(\\s*(\\w+)\\.class"));
    }

    @Test
    void everyServiceFileIsListed() throws IOException {
        String pattern = JsonParser.parseString(Files.readString(METADATA.resolve("resource-config.json")))
                .getAsJsonObject()
                .getAsJsonObject("resources")
                .getAsJsonArray("includes")
                .get(0)
                .getAsJsonObject()
                .get("pattern")
                .getAsString();

        assertThat(inSource("ServiceLoader\\.load\\((\\w+)\\.class")).containsOnly("Driver");
        assertThat("META-INF/services/java.sql.Driver").matches(pattern);
    }

    @Test
    void everythingListedExists() throws ReflectiveOperationException {
        for (Entry entry : ENTRIES) {
            if (ABSENT.matcher(entry.name()).matches()) {
                continue;
            }
            load(entry.condition().typeReachable());
            Class<?> type = load(entry.name());
            List<Member> declared = new ArrayList<>();
            Stream.of(type.getDeclaredMethods())
                    .forEach(it -> declared.add(member(it.getName(), it.getParameterTypes())));
            Stream.of(type.getConstructors()).forEach(it -> declared.add(member("<init>", it.getParameterTypes())));
            assertThat(declared).as(entry.name()).containsAll(entry.methods());
            for (Member field : entry.fields()) {
                assertThat(type).hasDeclaredFields(field.name());
            }
        }
    }

    @ParameterizedTest
    @EnumSource
    void eachMemberIsListedUnderTheClassThatARealConnectionHasItFrom(RealDriver driver) throws Exception {
        DatabaseServer server = driver.server();
        String url = driver.url(server.port(), server.database());
        try (Connection connection = DriverManager.getConnection(url, server.user(), server.password())) {
            assertListed(connection);
        }
    }

    @Test
    void soItIsForMySqlsWrapperOfAnXaConnection() throws Exception {
        DatabaseServer server = RealDriver.MYSQL.server();
        var source = new MysqlXADataSource();
        source.setUrl(RealDriver.MYSQL.url(server.port(), server.database()));
        XAConnection xa = source.getXAConnection(server.user(), server.password());
        try (Connection connection = xa.getConnection()) {
            assertListed(connection);
        } finally {
            xa.close();
        }
    }

    private static void assertListed(Connection connection) throws ReflectiveOperationException {
        Set<String> reached = new HashSet<>();
        explore(connection, new HashSet<>(), reached);

        assertThat(ENTRIES.stream().flatMap(entry -> entry.memberNames().map(name -> entry.name() + "#" + name)))
                .containsAll(reached);
        assertThat(reached).isNotEmpty();
    }

    /** Follows every chain of calls that the dialects make, and collects each named member on the way, as Class#member. */
    private static void explore(Object target, Set<Class<?>> seen, Set<String> reached)
            throws ReflectiveOperationException {
        if (target == null || !seen.add(target.getClass())) {
            return;
        }
        List<String> fields = privateFields();
        for (Field field : target.getClass().getDeclaredFields()) {
            // Many of the drivers' classes have a field named lock, and the pool reads only one of them.
            boolean otherLock = field.getName().equals("lock")
                    && !target.getClass().getSimpleName().equals("StandardClient");
            if (fields.contains(field.getName()) && !otherLock) {
                reached.add(target.getClass().getName() + "#" + field.getName());
            }
        }
        for (List<String> chain : chains("call|require|set")) {
            explore(follow(target, chain, reached), seen, reached);
        }
    }

    /** Null if the target has no such chain, or if it ends in something other than a getter, which is not called. */
    private static Object follow(Object target, List<String> chain, Set<String> reached)
            throws ReflectiveOperationException {
        Object value = target;
        for (String name : chain) {
            Method method = Stream.of(value.getClass().getMethods())
                    .filter(it -> it.getName().equals(name) && !it.isBridge())
                    .min(Comparator.comparingInt(Method::getParameterCount))
                    .orElse(null);
            if (method == null) {
                return null;
            }
            reached.add(method.getDeclaringClass().getName() + "#" + name);
            value = name.startsWith("get") ? method.invoke(value) : null;
        }
        return value;
    }

    private static List<String> privateFields() {
        return groups("[A-Z_]{2,}\\(\\s*\"(\\w+)\"", SOURCES.get("PrivateField"))
                .toList();
    }

    private static List<String> driverMembers(String methods) {
        return chains(methods).stream().flatMap(List::stream).toList();
    }

    /** For each call of these methods of DriverApi, the strings among its arguments. */
    private static List<List<String>> chains(String methods) {
        return inSource("DriverApi\\.(?:" + methods + ")\\(((?:[^()]|\\([^()]*\\))*)\\)").stream()
                .map(arguments -> groups("\"(\\w+)\"", arguments).toList())
                .toList();
    }

    private static List<String> inSource(String regex) {
        return SOURCES.values().stream().flatMap(text -> groups(regex, text)).toList();
    }

    private static Stream<String> groups(String regex, String text) {
        return Pattern.compile(regex).matcher(text).results().map(match -> match.group(1));
    }

    private static Member member(String name, Class<?>[] parameters) {
        return new Member(name, Arrays.stream(parameters).map(Class::getName).toList());
    }

    private static Class<?> load(String name) throws ClassNotFoundException {
        return Class.forName(name, false, NativeImageMetadataTest.class.getClassLoader());
    }
}
