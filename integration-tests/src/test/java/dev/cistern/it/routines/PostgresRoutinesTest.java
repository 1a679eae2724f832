package dev.cistern.it.routines;

import static org.assertj.core.api.Assertions.assertThat;

import dev.cistern.CisternDataSource;
import dev.cistern.it.RealDriver;
import java.sql.SQLException;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Every way in which PostgreSQL runs code that a text does not show. */
class PostgresRoutinesTest {
    private static final String SCHEMA = """
            create extension pgcrypto; create extension "uuid-ossp"; create extension moddatetime;
            create schema other; grant usage on schema other to public;
            create function enter() returns text language sql as $$select set_config('app.tenant', 'a', false)$$;
            create function other."Outer"() returns text language plpgsql as $$begin return enter(); end$$;
            create function stable_enter() returns text stable language sql as $$select enter()$$;
            create function atomic() returns text begin atomic select set_config('app.tenant', 'a', false); end;
            create function ping(n int) returns void language plpgsql as $$begin perform pong(n); end$$;
            create function pong(n int) returns void language plpgsql
              as $$begin if n > 0 then perform ping(n - 1); else set app.tenant = 'a'; end if; end$$;
            create procedure dynamic(command text) language plpgsql as $$begin execute command; end$$;
            create function alias(text, text, boolean) returns text language internal as 'set_config_by_name';
            create function with_default(a text default enter()) returns text language sql as 'select a';
            create function step(text, int) returns text language sql as 'select enter()';
            create aggregate gather(int) (sfunc = step, stype = text);
            create function entering() returns trigger language plpgsql
              as $$begin perform enter(); return coalesce(new, old); end$$;

            create table watched (a int);
            create trigger t after insert on watched for each row execute function entering();
            create table emptied (a int);
            create trigger t after truncate on emptied execute function entering();
            create table parent (id int primary key);
            create table child (id int references parent on delete cascade);
            insert into parent values (1); insert into child values (1);
            create trigger t before delete on child for each row execute function entering();
            create table parted (a int) partition by list (a);
            create table part1 partition of parted for values in (1);
            create table part2 partition of parted for values in (2);
            insert into parted values (1);
            create trigger t before insert on part2 for each row execute function entering();
            create table base (a int); create table heir () inherits (base); insert into heir values (1);
            create trigger t before update on heir for each row execute function entering();
            create view calling as select enter();
            create view nested as select * from calling;
            create view direct as select set_config('app.tenant', 'a', false);
            create view writable as select * from watched;
            create table ruled (a int);
            create rule r as on insert to ruled do also insert into watched values (1);
            create table guarded as select 1 as a;
            alter table guarded enable row level security;
            create policy p on guarded using (enter() = 'a');
            create table defaulted (a text default enter());
            create table defaulted_directly (a text default set_config('app.tenant', 'a', false));
            create table checked (a int check (enter() = 'a'));
            create domain entered as int check (enter() = 'a');
            create table typed (a entered);
            create function write_to(name text) returns void language plpgsql
              as $$begin execute format('insert into %I values (1)', name); end$$;

            create table orders (id serial, at timestamp default now(), token uuid default uuid_generate_v4());
            create table audit (what jsonb);
            create function auditing() returns trigger language plpgsql as $$begin
              insert into audit values (to_jsonb(new)); new.at := now(); return new; end$$;
            create trigger a before insert on orders for each row execute function auditing();
            create trigger m before update on orders for each row execute function moddatetime(at);
            create view recent as select id, set_config('app.seen', 'y', true) from orders;
            create function scoped() returns void language plpgsql as $$begin
              set local lock_timeout = 5000; perform set_config('app.tenant', 'a', true);
              create temp table scratch (a int) on commit drop; update orders set at = now(); end$$;
            create function counted(query text) returns bigint stable language plpgsql
              as $$declare n bigint; begin execute query into n; return n; end$$;
            """;

    private static Stage stage;
    private static CisternDataSource pool;

    @BeforeAll
    static void define() throws SQLException {
        stage = new Stage(RealDriver.POSTGRESQL);
        // The driver cannot find the end of a BEGIN ATOMIC among other statements.
        stage.define(SCHEMA.split("(?<=false\\); end;)"));
        pool = stage.pool();
    }

    @AfterAll
    static void close() throws SQLException {
        stage.close();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select enter()",
                "{call ENTER()}",
                "select * from other.\"Outer\"()",
                "select stable_enter()",
                "select atomic()",
                "select ping(2)",
                "call dynamic('set app.tenant = a')",
                "select alias('app.tenant', 'a', false)",
                "select with_default()",
                "select gather(1)",
                "insert into watched values (1)",
                "with w as (insert into public.watched values (1) returning a) select * from w",
                "truncate emptied",
                "delete from parent",
                "insert into parted values (2)",
                "update parted set a = 2",
                "update base set a = 2",
                "select * from orders o right join nested n on true",
                "table direct",
                "insert into writable values (1)",
                "insert into ruled values (1)",
                "select * from guarded",
                "insert into defaulted default values",
                "insert into defaulted_directly default values",
                "insert into checked values (1)",
                "insert into typed values (1)",
                "select write_to('watched')"
            })
    void whatItSetsStaysWithTheLoan(String sql) throws SQLException {
        assertThat(Stage.loan(pool, sql, stage.tenantQuery())).isEqualTo("a");
        assertThat(stage.tenant(pool)).isNull();
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "select count(*), coalesce(max(id), 0), date_trunc('day', now()), cast(1 as numeric(3)) from orders",
                "select digest('a', 'sha256'), gen_salt('bf'), uuid_generate_v4()",
                "insert into orders (at) values (now())",
                "update orders set at = null",
                "select * from recent",
                "select scoped()",
                "select counted('select 1')",
                "select * from watched for update",
                "update watched set a = 2",
                "delete from emptied",
                "insert into parent values (2)",
                "insert into part1 select a from watched where false",
                "select * from defaulted, checked"
            })
    void harmlessCodeCostsNothing(String sql) throws SQLException {
        assertThat(stage.costOfReturn(pool, sql)).isZero();
    }
}
