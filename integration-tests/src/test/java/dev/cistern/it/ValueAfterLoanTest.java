package dev.cistern.it;

import static dev.cistern.it.Loans.alone;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.LeaseMode;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.Reader;
import java.sql.Array;
import java.sql.Blob;
import java.sql.Clob;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.SQLXML;
import java.util.ArrayList;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** No LOB, array or stream reaches the session after its loan, and one that is in memory stays readable. */
class ValueAfterLoanTest {
    private final String table = Backend.newName();

    @ParameterizedTest
    @EnumSource(LeaseMode.class)
    void aLargeObjectAndItsStreamsFailWithoutTouchingTheNextBorrower(LeaseMode mode) throws Exception {
        try (CisternDataSource pool = Backend.POSTGRESQL.poolOfOne()) {
            pool.setLeaseMode(mode);
            alone(pool, "create table " + table + " as select lo_from_bytea(0, 'ALICE') as body");
            List<ThrowingCallable> uses = new ArrayList<>();
            Blob blob;
            try (Connection connection = pool.getConnection()) {
                connection.setAutoCommit(false);
                ResultSet row = firstRow(connection, "select body from " + table);
                blob = row.getBlob(1);
                Clob clob = row.getObject(1, Clob.class);
                InputStream bytes = blob.getBinaryStream();
                Reader chars = clob.getCharacterStream();
                OutputStream out = row.getBlob(1).setBinaryStream(1);
                assertThat(blob.getBytes(1, 5)).asString().isEqualTo("ALICE");
                uses.addAll(List.of(blob::length, () -> clob.getSubString(1, 5), bytes::read, chars::read, out::flush));
                connection.commit();
            }

            try (Connection next = pool.getConnection();
                    PreparedStatement insert = next.prepareStatement("insert into " + table + " values (?)")) {
                next.setAutoCommit(false);
                Sql.execute(next, "insert into " + table + " values (null)");
                uses.add(() -> insert.setBlob(1, blob));
                uses.forEach(use -> assertThatThrownBy(use).hasMessageContaining("gone back to the pool"));
                blob.free();
                next.commit();
            }
            assertThat(Backend.POSTGRESQL.committedRows(table)).isEqualTo(2);
        }
    }

    @Test
    void aLargeObjectIsStillAParameterWithinItsLoan() throws Exception {
        try (CisternDataSource pool = Backend.POSTGRESQL.poolOfOne();
                Connection connection = pool.getConnection();
                PreparedStatement copy = connection.prepareStatement("select encode(lo_get(?::oid), 'escape')")) {
            connection.setAutoCommit(false);
            copy.setObject(
                    1, firstRow(connection, "select lo_from_bytea(0, 'ALICE')").getBlob(1));
            ResultSet copied = copy.executeQuery();

            assertThat(copied.next()).isTrue();
            assertThat(copied.getString(1)).isEqualTo("ALICE");
        }
    }

    @Test
    void anArrayOfAUsersTypeIsReadWithNoQueryInTheNextBorrowersTransaction() throws Exception {
        try (CisternDataSource pool = Backend.POSTGRESQL.poolOfOne()) {
            alone(pool, "create type " + table + " as enum ('red', 'green')");
            Array colours;
            SQLXML xml;
            try (Connection connection = pool.getConnection()) {
                ResultSet row = firstRow(connection, "select '{red,green}'::" + table + "[], '<a/>'::xml");
                colours = (Array) row.getObject(1);
                xml = row.getSQLXML(2);
            }

            try (Connection next = pool.getConnection()) {
                next.setAutoCommit(false);
                // Any query would now fail.
                assertThatThrownBy(() -> Sql.execute(next, "select 1 / 0")).isInstanceOf(SQLException.class);

                assertThat((Object[]) colours.getArray()).containsExactly("red", "green");
                assertThat(colours.getBaseTypeName()).isEqualTo(table);
                assertThat(colours).hasToString("{red,green}");
                assertThat(xml.getString()).isEqualTo("<a/>");
            }
        }
    }

    @ParameterizedTest
    @EnumSource(names = {"H2", "MARIADB", "MYSQL"})
    void aLobInMemoryStaysReadableAndServesAsAParameter(Backend backend) throws Exception {
        try (CisternDataSource pool = backend.poolOfOne()) {
            Loans.run(
                    pool,
                    "create table " + table + " (bytes blob, chars text)",
                    "insert into " + table + " values (x'4142', 'CD')");
            Blob blob;
            Clob clob;
            InputStream stream;
            try (Connection connection = pool.getConnection()) {
                ResultSet row = firstRow(connection, "select * from " + table);
                blob = row.getBlob(1);
                stream = row.getBinaryStream(1);
                clob = row.getClob(2);
            }

            assertThat(blob.getBinaryStream()).hasContent("AB");
            assertThat(stream).hasContent("AB");
            assertThat(clob.getSubString(1, 2)).isEqualTo("CD");
            try (Connection next = pool.getConnection();
                    PreparedStatement insert = next.prepareStatement("insert into " + table + " values (?, ?)")) {
                insert.setBlob(1, blob);
                insert.setObject(2, clob);
                insert.executeUpdate();
                assertThat(Sql.rows(next, table + " where bytes = x'4142' and chars = 'CD'"))
                        .isEqualTo(2);
            }
        }
    }

    private static ResultSet firstRow(Connection connection, String query) throws SQLException {
        ResultSet row = connection.createStatement().executeQuery(query);
        assertThat(row.next()).isTrue();
        return row;
    }
}
