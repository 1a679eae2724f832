import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.lang.reflect.Method;
import java.lang.reflect.Modifier;
import java.nio.file.Files;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.DatabaseMetaData;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.util.Arrays;
import java.util.List;

/** Writes a base class for each JDBC interface, whose methods return zero, false, an empty string or null. */
final class BlankJdbcGenerator {
    private static final String PACKAGE = "dev.cistern.bench.driver";

    public static void main(String[] args) throws IOException {
        Path folder = Files.createDirectories(Path.of(args[0], PACKAGE.split("\\.")));
        for (Class<?> type :
                List.of(Connection.class, PreparedStatement.class, ResultSet.class, DatabaseMetaData.class)) {
            Path file = folder.resolve("Blank" + type.getSimpleName() + ".java");
            String source = baseClass(type);
            // An untouched file lets Maven skip the compilation.
            if (!Files.exists(file) || !Files.readString(file).equals(source)) {
                Files.writeString(file, source);
            }
        }
    }

    private static String baseClass(Class<?> type) {
        String methods = Arrays.stream(type.getMethods())
                .filter(method -> Modifier.isAbstract(method.getModifiers()))
                .map(BlankJdbcGenerator::blankMethod)
                .sorted()
                .distinct()
                .collect(joining("\n"));
        return """
                package %s;

                @SuppressWarnings("deprecation")
                abstract class Blank%s implements %s {
                %s
                }
                """.formatted(PACKAGE, type.getSimpleName(), type.getName(), methods);
    }

    private static String blankMethod(Method method) {
        String parameters = Arrays.stream(method.getParameters())
                .map(parameter -> parameter.getParameterizedType().getTypeName() + " " + parameter.getName())
                .collect(joining(", "));
        return "    @Override public %s%s %s(%s) { %s }"
                .formatted(
                        method.getTypeParameters().length == 0 ? "" : "<T> ",
                        method.getGenericReturnType().getTypeName(),
                        method.getName(),
                        parameters,
                        body(method.getReturnType()));
    }

    private static String body(Class<?> returned) {
        return switch (returned.getSimpleName()) {
            case "void" -> "";
            case "boolean" -> "return false;";
            case "String" -> "return \"\";";
            default -> returned.isPrimitive() ? "return 0;" : "return null;";
        };
    }
}
