package dev.cistern.build;

import java.util.List;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** One method of a JDBC interface, whose parameters are named a0, a1 and so on. */
record JdbcMethod(
        String name,
        List<String> parameterTypes,
        String returnType,
        String typeParameter,
        boolean mayThrow,
        boolean isDeprecated) {
    static Set<String> words(String spaced) {
        return Set.of(spaced.split(" ", -1));
    }

    String signature() {
        return name + "(" + String.join(",", parameterTypes) + ")";
    }

    String call() {
        return call(i -> "a" + i);
    }

    String call(IntFunction<String> argument) {
        return name + "(" + each(argument) + ")";
    }

    /** A statement that gives this method's outcome. */
    String returning(String expression) {
        return (returnType.equals("void") ? "" : "return ") + expression + ";";
    }

    String implementation(String body) {
        return """

                %s@Override
                public %s%s %s(%s)%s {
                %s}
                """.formatted(
                        isDeprecated ? "@Deprecated\n" : "",
                        typeParameter.isEmpty() ? "" : "<" + typeParameter + "> ",
                        returnType,
                        name,
                        each(i -> parameterTypes.get(i) + " a" + i),
                        mayThrow ? " throws SQLException" : "",
                        body.indent(4));
    }

    private String each(IntFunction<String> text) {
        return IntStream.range(0, parameterTypes.size()).mapToObj(text).collect(Collectors.joining(", "));
    }
}
