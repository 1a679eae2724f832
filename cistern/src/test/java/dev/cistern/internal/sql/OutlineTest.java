package dev.cistern.internal.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.cistern.internal.sql.Reference.Use;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class OutlineTest {
    private record Sample(Syntax syntax, String traits, String body) {}

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            POSTGRESQL | begin notify news; end                           | true
            POSTGRESQL | select pg_catalog.pg_try_advisory_xact_lock(1)   | true
            POSTGRESQL | begin lock table t; end                          | true
            POSTGRESQL | select 1 from t for key share                    | true
            POSTGRESQL | begin execute 'delete from t'; end               | true
            POSTGRESQL | select notify, share, 'for update' from lock     | false
            MYSQL      | select 1 from t lock in share mode               | true
            MYSQL      | begin select a into n from t; end                | false
            """)
    void aBodyThatLocksOrNotifiesOrWritesAwaitsItsCommit(Syntax syntax, String body, boolean awaits) {
        assertThat(Outline.ofBody(body, syntax).traits.contains(Trait.AWAITS_COMMIT))
                .isEqualTo(awaits);
    }

    @Test
    void everyBodyHasItsTraits() throws IOException {
        List<Sample> samples = samples();
        assertThat(samples).hasSizeGreaterThan(50);
        assertThat(samples.stream().filter(sample -> {
                    Reach reach = Outline.ofBody(sample.body(), sample.syntax());
                    String traits = reach.traits.stream()
                            .filter(trait -> trait != Trait.REDIRECTS_NAMES
                                    && trait != Trait.OUTDATES_PLANS
                                    && trait != Trait.DROPS_OBJECT
                                    && trait != Trait.CREATES_OBJECT
                                    && trait != Trait.AWAITS_COMMIT)
                            .map(Trait::name)
                            .collect(joining(" "));
                    return !traits.equals(sample.traits());
                }))
                .isEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            POSTGRESQL | insert into s."T" (a) select b from u                                  | INSERT t
            POSTGRESQL | insert into t values (1) on conflict (a) do update set b = 1           | INSERT t, UPDATE t
            POSTGRESQL | with d as (delete from only t returning *) update u set a = 1          | DELETE t, UPDATE u
            POSTGRESQL | merge into t using u on true when matched then update set a = 1        | DELETE t, INSERT t, UPDATE t
            POSTGRESQL | select * from t for update of t                                        | ~~
            POSTGRESQL | select * from t for no key update skip locked                          | ~~
            POSTGRESQL | truncate table t, u                                                    | TRUNCATE t, TRUNCATE u
            POSTGRESQL | copy t (a) from stdin                                                  | INSERT t
            POSTGRESQL | copy t to stdout                                                       | ~~
            POSTGRESQL | do $x$ begin execute format('delete from %I', n); end $x$              | DELETE *
            MYSQL      | insert low_priority ignore t set a = 1 on duplicate key update a = 2   | INSERT t, UPDATE t
            MYSQL      | replace `t` values (replace(a, 'b', 'c'), insert(a, 1, 1, 'b'))        | DELETE t, INSERT t
            MYSQL      | update t, 2u set a = 1                                                 | UPDATE 2u, UPDATE t
            MYSQL      | delete from t where a in (select b from u)                             | DELETE t
            MYSQL      | load data infile 'f' replace into table t                              | DELETE t, INSERT t
            """)
    void aWriteIsKnownByItsTableAndItsKind(Syntax syntax, String sql, String writes) {
        assertThat(Outline.of(sql, syntax).runs.references.stream()
                        .filter(reference -> reference.use() != Use.READ && reference.use() != Use.CALL)
                        .map(reference -> reference.use() + " " + reference.name())
                        .sorted()
                        .collect(joining(", ")))
                .isEqualTo(writes);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            set local search_path = a                          | true
            set session authorization a                        | true
            begin set role a; end                              | true
            reset all                                          | true
            select pg_catalog.set_config('Role', 'a', true)    | true
            select set_config(name, 'a', false)                | true
            select set_config('search' 'path', 'a', false)     | true
            begin execute format('set %I = 1', name); end      | true
            begin execute format('set search_path = %I', s); end | true
            create temporary table t (a int)                   | true
            set app.role = 'a'                                 | false
            set local lock_timeout = 1                         | false
            reset app.tenant                                   | false
            select set_config('app.tenant'::text, role, false) | false
            select set_config('timezone', 'UTC', false)        | false
            update users set role = 'a'                        | false
            """)
    void onlySomeSettingsRedirectNames(String body, boolean redirects) {
        assertThat(Outline.ofBody(body, Syntax.POSTGRESQL).traits.contains(Trait.REDIRECTS_NAMES))
                .isEqualTo(redirects);
    }

    @Test
    void tablesAliasesAndTypesDoNotPassForFunctions() {
        Reach reach = Outline.of(
                        "with c (a) as (select distinct on (a) s.F(a)::money2(3) from g() x (a)) insert into t (a) table c",
                        Syntax.POSTGRESQL)
                .runs;
        assertThat(reach.functions).contains("f", "g").doesNotContain("c", "x", "t", "money2");
    }

    @ParameterizedTest
    @ValueSource(strings = {"call p", "{call s.p}", "{? = call P(?)}", "call `p`(1);"})
    void aProcedureIsCalledWithOrWithoutParentheses(String sql) {
        assertThat(Outline.of(sql, Syntax.MYSQL).runs.procedures).containsExactly("p");
    }

    @Test
    void onlyAnUndeclaredNameMayBeASystemVariable() {
        String body = "begin declare a, b int; set a = f(1, c), new.d = 2, time_zone = '+01:00', b = 1; end";
        assertThat(Outline.ofBody(body, Syntax.MYSQL).references)
                .filteredOn(reference -> reference.use() == Use.ASSIGN)
                .containsExactly(new Reference(Use.ASSIGN, "time_zone"));
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            begin declare a int default @@v; set v = 0; end                                      | true
            begin declare a int default if(b, v, 0); set v = 0; end                              | true
            begin declare c cursor for select a, v from t; set v = 0; end                        | true
            begin declare v cursor for select 1; set v = 0; end                                  | true
            begin begin declare v int; end; set v = 0; end                                       | true
            create procedure p(a int) if @@v then set v = 0; end if                              | true
            create trigger g before insert on t for each row if f(@@v) then set v = 0; end if    | true
            create procedure p(a decimal(5, 2), inout v int) begin begin end; set v = 0; end     | false
            begin declare a, v int; begin declare v int; end; if a then do 1; end if; set v = 0; end | false
            """)
    void onlyADeclarationInScopeHidesASystemVariable(String body, boolean setsIt) {
        assertThat(Outline.ofBody(body, Syntax.MYSQL).references.contains(new Reference(Use.ASSIGN, "v")))
                .isEqualTo(setsIt);
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '~', textBlock = """
            POSTGRESQL | create or replace function s.f(a int) returns void as 'set a.b = ''c''' language sql
            POSTGRESQL | create procedure f() begin atomic select 1; select set_config('a.b', 'c', false); end
            MYSQL      | create definer = 'a'@'%' procedure if not exists f(n int) set n = 1, @a = 1
            MYSQL      | create function f() returns int begin do 1; set @a = 1; return 1; end
            """)
    void aDefinitionStoresItsBodyAndDoesNotRunIt(Syntax syntax, String sql) {
        Outline outline = Outline.of(sql, syntax);
        assertThat(outline.routines).containsExactly("f");
        assertThat(outline.definesCode()).isTrue();
        assertThat(outline.runs.traits).isSubsetOf(Trait.CREATES_OBJECT);
        assertThat(outline.stores.traits).containsExactly(Trait.CHANGES_SESSION);
        assertThat(outline.stores.references).noneMatch(reference -> reference.use() == Use.ASSIGN);
    }

    @Test
    void apostrophesThatMySqlHasUnescapedAreRestored() {
        assertThat(Apostrophes.restore("do 'it's'; /* don't */ set @a = x'ff'; do 'l'an', '', 'a''b'"))
                .isEqualTo("do 'it''s'; /* don't */ set @a = x'ff'; do 'l''an', '', 'a''b'");
    }

    @Test
    void rubbishIsReadWithoutFailing() throws IOException {
        List<Sample> samples = samples();
        List<String> fragments = List.of(
                "'",
                "$$",
                "\\",
                "(",
                ")",
                ",",
                "||",
                ".",
                ";",
                "%",
                "%0$s",
                " execute ",
                " format(",
                " do ",
                "e'",
                "é");
        Random random = new Random(1);
        for (int i = 0; i < 20_000; i++) {
            Sample sample = samples.get(random.nextInt(samples.size()));
            StringBuilder text = new StringBuilder(sample.body());
            for (int edits = random.nextInt(4); edits >= 0; edits--) {
                text.insert(random.nextInt(text.length() + 1), fragments.get(random.nextInt(fragments.size())));
            }
            String sql = text.substring(0, random.nextBoolean() ? text.length() : random.nextInt(text.length()));
            assertThatCode(() -> Outline.of(sql, sample.syntax())).as(sql).doesNotThrowAnyException();
        }
    }

    private static List<Sample> samples() throws IOException {
        List<Sample> samples = new ArrayList<>();
        try (InputStream in = OutlineTest.class.getResourceAsStream("bodies.txt")) {
            String[] heading = {};
            for (String line : new String(in.readAllBytes(), UTF_8).lines().toList()) {
                if (line.startsWith("== ")) {
                    heading = (line + " ").split(" ", 3);
                } else if (!line.isEmpty() && !line.startsWith("#")) {
                    samples.add(new Sample(Syntax.valueOf(heading[1]), heading[2].strip(), line));
                }
            }
        }
        return samples;
    }
}
