package dev.cistern.internal.sql;

import dev.cistern.internal.sql.Reference.Use;
import java.util.Set;

/** Fills an {@link Outline} in one pass over SQL, PL/pgSQL or MySQL's compound statements. */
final class OutlineReader {
    /** Strings in strings are followed this far, which bounds both the stack and the time. */
    private static final int DEEPEST = 3;

    private static final Set<String> BEFORE_STATEMENT =
            Set.of(Words.NOTHING, ";", "begin", "then", "else", "loop", "do", "repeat", "atomic");
    private static final Set<String> BEFORE_TABLE =
            Set.of("from", "join", "straight_join", "only", "table", "using", ":");

    /** After any other word, a name with a parenthesis is a table, an alias, a type or an index. */
    private static final Set<String> BEFORE_EXPRESSION = Set.of(
            "all",
            "and",
            "asymmetric",
            "between",
            "binary",
            "both",
            "by",
            "case",
            "default",
            "distinct",
            "distinctrow",
            "div",
            "do",
            "else",
            "elseif",
            "elsif",
            "escape",
            "for",
            "from",
            "having",
            "if",
            "ilike",
            "in",
            "interval",
            "join",
            "lateral",
            "leading",
            "like",
            "limit",
            "mod",
            "not",
            "offset",
            "on",
            "or",
            "perform",
            "placing",
            "regexp",
            "return",
            "returning",
            "rlike",
            "select",
            "sql_calc_found_rows",
            "sql_no_cache",
            "straight_join",
            "symmetric",
            "then",
            "to",
            "trailing",
            "until",
            "variadic",
            "when",
            "where",
            "while",
            "xor",
            "zone");

    private static final Set<String> CODE =
            Set.of("function", "procedure", "routine", "trigger", "rule", "package", "aggregate", "extension");
    private static final Set<String> OTHER_OBJECTS = Set.of(
            "table", "view", "index", "policy", "domain", "type", "sequence", "schema", "database", "user", "role");

    private final Words words;
    private final Outline outline;
    private final int depth;
    private final SessionCode session;
    private final Targets targets;

    /** Where findings go: the outline's stored part while in DDL, and otherwise its running part. */
    private Reach reach;

    /** The verb of the DDL in hand, and the kind of its object once that has come. */
    private String ddl = Words.NOTHING;

    private String object = Words.NOTHING;
    private boolean awaitsRoutineName;

    /** Whether the DDL in hand creates a partition, which changes no query's columns. */
    private boolean partitions;

    private boolean changesColumns;

    /** A routine's body has begun outside quotes. Its end is hard to tell, so it takes the rest of the text. */
    private boolean inBody;

    private boolean listsTables;
    private boolean awaitsBlock;

    OutlineReader(Words words, Outline outline, int depth) {
        this.words = words;
        this.outline = outline;
        this.depth = depth;
        this.session = new SessionCode(words);
        this.targets = new Targets(words);
        this.reach = outline.runs;
    }

    static String nameOrAny(String name) {
        return name.contains(DynamicSql.OPEN_NAME) ? Reference.ANY : name;
    }

    void read() {
        while (words.next()) {
            if (words.is(";")) {
                endStatement();
            } else {
                look();
            }
        }
        endStatement();
    }

    private void look() {
        boolean opens = BEFORE_STATEMENT.contains(words.before);
        definition(opens);
        boolean hasSetClause = targets.writes() || (!ddl.isEmpty() && !inBody);
        session.look(reach, opens, hasSetClause);
        if (!targets.look(reach, opens)) {
            name();
        }
        listsTables |= words.is("from") || words.is("using");
        if (words.syntax == Syntax.POSTGRESQL) {
            quotedCode(opens);
        } else if (words.is("execute") && (opens || words.precedes("immediate"))) {
            reach.traits.add(Trait.UNREADABLE);
        }
    }

    private void endStatement() {
        session.endStatement(reach);
        targets.endStatement(reach);
        Trait trait = PostgresScope.traitOf(ddl, object, changesColumns);
        if (words.syntax == Syntax.POSTGRESQL && !partitions && trait != null) {
            outline.runs.traits.add(trait);
        }
        partitions = false;
        changesColumns = false;
        reach = inBody ? outline.stores : outline.runs;
        ddl = Words.NOTHING;
        object = Words.NOTHING;
        awaitsRoutineName = false;
        listsTables = false;
        awaitsBlock = false;
    }

    private void definition(boolean opens) {
        if (opens && words.precedesName() && isDdlVerb()) {
            ddl = words.word;
            outline.runs.add(Use.DEFINE, Reference.ANY);
        } else if (ddl.isEmpty()) {
            return;
        } else if (object.isEmpty()) {
            findObject();
        } else if (awaitsRoutineName && !words.is("if") && !words.is("not") && !words.is("exists")) {
            outline.routines.add(words.name);
            awaitsRoutineName = false;
        }
        partitions |= words.is("inherits") || (words.is("partition") && words.precedes("of"));
        changesColumns |= !opens && PostgresScope.changesColumns(words);
        inBody |= words.is("atomic") && words.follows("begin");
    }

    private boolean isDdlVerb() {
        return words.is("create") || words.is("alter") || words.is("rename") || words.is("drop");
    }

    private void findObject() {
        boolean code = CODE.contains(words.word);
        if (SessionCode.isTemporary(words)) {
            // A temporary object goes with the session, so the catalog need not be read for it.
            object = words.word;
        } else if (code || OTHER_OBJECTS.contains(words.word)) {
            object = words.word;
            outline.definesCode |= code;
            reach = ddl.equals("drop") ? reach : outline.stores;
            boolean creates = code && ddl.equals("create");
            awaitsRoutineName = creates && (words.is("function") || words.is("procedure"));
            if (creates && words.syntax == Syntax.MYSQL) {
                inBody = true;
                if (awaitsRoutineName) {
                    session.beginParameters();
                }
            }
        }
    }

    private void name() {
        if (words.name.isEmpty() || (ddl.equals("drop") && !inBody)) {
            return;
        }
        String name = nameOrAny(words.name);
        if (words.follows("call") && (words.precedes("(") || words.precedes("}") || words.precedesStatementEnd())) {
            reach.procedures.add(name);
            call(name);
        } else if (words.precedes("(") && standsAsFunction()) {
            reach.functions.add(name);
            call(name);
        } else if (words.precedes("(") && !name.equals(Reference.ANY)) {
            call(name);
        }
        if (isStoring()
                || BEFORE_TABLE.contains(words.before)
                || (listsTables && (words.follows(",") || words.follows("(")))) {
            reach.add(Use.READ, name);
        }
    }

    private boolean isStoring() {
        return !ddl.isEmpty() && reach.equals(outline.stores);
    }

    private void call(String name) {
        if (name.equals(Reference.ANY)) {
            reach.traits.add(Trait.UNREADABLE);
        }
        reach.add(Use.CALL, name);
        if (words.syntax == Syntax.MYSQL && !words.qualifier.isEmpty()) {
            // The qualifier may be one of MariaDB's packages.
            reach.add(Use.CALL, words.qualifier);
        }
    }

    private boolean standsAsFunction() {
        if (words.follows("function") || words.follows("procedure")) {
            return object.equals("trigger");
        } else if (words.follows("on")) {
            return !object.equals("index");
        }
        if (words.follows(")")) {
            // Before any FROM, as in DISTINCT ON (a) f(b), the name is no alias with its columns.
            return !listsTables && ddl.isEmpty() && !targets.writes();
        }
        boolean afterSymbol =
                words.before.length() == 1 && !SqlScanner.isWordPart(words.before.charAt(0)) && !words.follows(":");
        return afterSymbol || BEFORE_EXPRESSION.contains(words.before);
    }

    /** PostgreSQL takes code in strings: the body of a routine or a DO, and what EXECUTE runs. */
    private void quotedCode(boolean opens) {
        boolean routine = object.equals("function") || object.equals("procedure");
        if (words.is(Words.STRING) && (awaitsBlock || (routine && words.follows("as")))) {
            awaitsBlock = false;
            follow(words.text());
        } else if (words.is("do") && opens) {
            awaitsBlock = true;
        } else if (words.is("language") && (routine || awaitsBlock) && words.precedesName()) {
            if (!words.precedes("sql") && !words.precedes("plpgsql")) {
                reach.traits.add(Trait.UNREADABLE);
            }
        } else if (words.is("execute")
                && (opens || words.follows("query") || words.follows("in") || words.follows("for"))) {
            String sql = DynamicSql.read(words, () -> {
                session.look(reach, false, true);
                name();
            });
            if (sql == null || sql.stripLeading().startsWith(DynamicSql.OPEN_NAME)) {
                reach.traits.add(Trait.UNREADABLE);
            } else {
                follow(sql);
            }
        }
    }

    private void follow(String code) {
        if (depth == DEEPEST) {
            reach.traits.add(Trait.UNREADABLE);
            return;
        }
        Outline inner = new Outline();
        inner.read(code, words.syntax, depth + 1);
        reach.addAll(inner.runs);
        outline.stores.addAll(inner.stores);
        outline.routines.addAll(inner.routines);
        outline.definesCode |= inner.definesCode;
    }
}
