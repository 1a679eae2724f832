package dev.cistern.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;

/** The laws that hold for any text at all. Jazzer's target (scripts/fuzz), which the property tests call too. */
public final class SqlFuzzer {
    private SqlFuzzer() {}

    /** Writes the examples to a folder, as a corpus to start from. */
    public static void main(String[] arguments) throws IOException {
        Path corpus = Files.createDirectories(Path.of(arguments[0]));
        for (Example example : Example.ALL) {
            Files.writeString(corpus.resolve("example" + example.sql().hashCode()), example.sql());
        }
    }

    public static void fuzzerTestOneInput(byte[] input) {
        String sql = new String(input, UTF_8);
        for (Syntax syntax : Syntax.values()) {
            checkLaws(sql, syntax);
        }
    }

    static void checkLaws(String sql, Syntax syntax) {
        Effect effect = SqlClassifier.classify(sql, syntax);
        require(effect == SqlClassifier.classify(" /* c */ -- c\n" + sql + "\n", syntax), "padding", sql, syntax);
        require(effect == SqlClassifier.classify("select 1;" + sql, syntax), "an ordinary prefix", sql, syntax);

        String quoted = "select '" + sql.replace("'", "''").replace("\\", "\\\\") + "'";
        require(SqlClassifier.classify(quoted, syntax) == Effect.ORDINARY, "quoting", sql, syntax);

        // A text that is whole under one reading of backslashes may swallow what follows under the other.
        if (sql.indexOf('\\') < 0 && syntax != Syntax.ORACLE) {
            Effect followed = SqlClassifier.classify(sql + "\n;set role admin", syntax);
            require(followed == Effect.SESSION, "a session-changing suffix", sql, syntax);
        }

        // Dollar tags, q-quotes and MariaDB's comment mark are the only places where case counts.
        if (sql.chars().allMatch(c -> c < 128 && c != '$')
                && syntax != Syntax.ORACLE
                && !sql.toLowerCase(Locale.ROOT).contains("/*m!")) {
            require(effect == SqlClassifier.classify(sql.toUpperCase(Locale.ROOT), syntax), "case", sql, syntax);
        }

        List<String> statements = SqlClassifier.split(sql, syntax);
        require(statements.stream().allMatch(sql::contains), "splitting", sql, syntax);

        checkGist(sql, syntax);
    }

    static void checkGist(String sql, Syntax syntax) {
        String gist = Gist.of(sql, syntax);
        require(
                SqlClassifier.classify(gist, syntax) == SqlClassifier.classify(sql, syntax),
                "the gist's effect",
                sql,
                syntax);
        require(Footprint.of(gist, syntax).equals(Footprint.of(sql, syntax)), "the gist's footprint", sql, syntax);
        Outline whole = Outline.of(sql, syntax);
        // Where a value stands for a table, which no server accepts, the gist's next name is taken for that table.
        if (whole.runs.references.stream().noneMatch(name -> name.use() != Reference.Use.READ && isValue(name))) {
            require(findings(Outline.of(gist, syntax)).equals(findings(whole)), "the gist's outline", sql, syntax);
        }
    }

    private static List<Object> findings(Outline outline) {
        List<Object> findings = new ArrayList<>(List.of(outline.routines, outline.definesCode()));
        for (Reach reach : List.of(outline.runs, outline.stores)) {
            reach.references.removeIf(SqlFuzzer::isValue);
            findings.addAll(List.of(reach.traits, reach.references, reach.functions, reach.procedures));
        }
        return findings;
    }

    private static boolean isValue(Reference reference) {
        return reference.name().matches("null|true|false|default|");
    }

    private static void require(boolean holds, String law, String sql, Syntax syntax) {
        if (!holds) {
            throw new AssertionError("The law of " + law + " fails in " + syntax + " for: " + sql);
        }
    }
}
