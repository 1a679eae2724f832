package dev.cistern.internal.dialect;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class CustomSettingNamesTest {
    @ParameterizedTest
    @CsvSource(delimiter = '|', quoteCharacter = '`', textBlock = """
            set app.tenant = '7'                                   | app.tenant
            /* why */ SET SESSION App.Tenant TO 7;                 | app.tenant
            set "app" . "Tenant"=7                                 | app.tenant
            set"app.tenant"to 7                                    |
            set local.x = 1                                        | local.x
            set session .x = 1                                     | session.x
            reset a.b.c                                            | a.b.c
            select pg_catalog.set_config('app.a', ?, false)        | app.a
            set a.b = 1; select set_config( 'c.d'::text , '', false) | a.b c.d
            set role narrow; set time zone 'UTC'; discard temp     | ``
            insert into t values (1) on conflict do nothing        | ``
            """)
    void namesAreFoundInEverySpellingOrTheTextIsNotTrusted(String sql, String names) {
        if (names == null) {
            assertThat(CustomSettingNames.in(sql)).isNull();
        } else {
            assertThat(CustomSettingNames.in(sql))
                    .containsExactlyInAnyOrder(names.isEmpty() ? new String[0] : names.split(" ", -1));
        }
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "reset all",
                "discard all",
                "do $$ begin execute 'se' || 't a.b = 1'; end $$",
                "select set_config(?, ?, false)",
                "select set_config('app.' || 'a', '1', false)",
                "set /* */ app.a = 1",
                "set app/* */.a = 1",
                "set app -- why\n.a = 1",
                "set session /* */ app.a = 1",
                "set app.größe = 1",
                "set U&\"app.\\0061\" = 1",
                "update pg_settings set setting = '1'"
            })
    void aTextThatHidesItsNamesMayChangeAny(String sql) {
        assertThat(CustomSettingNames.in(sql)).isNull();
    }
}
