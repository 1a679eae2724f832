package dev.cistern.build;

import static dev.cistern.build.JdbcMethod.words;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** The wrappers that keep a LOB, an array or the like from reaching the session after its loan. */
final class GuardedTemplates {
    private static final Set<String> VALUES = words(
            "java.sql.Blob java.sql.Clob java.sql.NClob java.sql.Array java.sql.SQLXML java.sql.Ref java.sql.Struct "
                    + "java.lang.Object java.lang.Object[]");

    private static final Set<String> STREAMS =
            words("java.io.InputStream java.io.Reader java.io.OutputStream java.io.Writer");

    private static final String CONSTRUCTOR = """
            Guarded%s(ConnectionHandle loan, java.sql.%1$s target, boolean readsFromMemory) {
                super(loan, target, readsFromMemory);
            }
            """;

    private GuardedTemplates() {}

    static List<GeneratedClass> classes() {
        return Stream.of("Blob", "Clob", "NClob", "Array", "SQLXML", "Ref", "Struct")
                .map(type -> new GeneratedClass(
                        "handle",
                        type,
                        "Guarded" + type,
                        type.equals("NClob") ? "GuardedClob" : "GuardedValue<java.sql." + type + ">",
                        false,
                        Set.of(),
                        CONSTRUCTOR.formatted(type),
                        GuardedTemplates::body))
                .toList();
    }

    /** Whether a result of this type may be able to use the connection later. */
    static boolean mayBeGuarded(String type) {
        return VALUES.contains(type) || STREAMS.contains(type);
    }

    /** The call, with each of our wrappers among its arguments replaced by the driver's own object. */
    static String withDriverArguments(JdbcMethod method) {
        return method.call(
                i -> VALUES.contains(method.parameterTypes().get(i)) ? "GuardedValue.bare(a" + i + ")" : "a" + i);
    }

    private static String body(JdbcMethod method) {
        String call = "target." + withDriverArguments(method);
        String type = method.returnType();
        boolean reads = !method.name().startsWith("set") && !method.name().equals("truncate");
        String result = type.equals("java.lang.Object")
                ? "part(" + call + ")"
                : mayBeGuarded(type) || type.equals("java.sql.ResultSet")
                        ? "(" + type + ") part(" + call + ")"
                        : type.equals("T") ? "unguardable(" + call + ")" : call;
        if (method.name().equals("free")) {
            return "if (loan.isOn()) {\n    use(false, () -> {\n        target.free();\n        return null;\n    });\n}";
        }
        return type.equals("void")
                ? "use(false, () -> {\n    %s;\n    return null;\n});".formatted(result)
                : "return use(%s, () -> %s);".formatted(reads, result);
    }
}
