package dev.cistern.bench.driver;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;

/** More do-nothing drivers. They look alike on purpose: what counts is that each has classes of its own. */
public final class OtherDrivers {
    private OtherDrivers() {}

    public static final class Second extends NoOpDriver {
        static {
            register(new Second());
        }

        @Override
        Connection newConnection() {
            return new NoOpConnection() {
                @Override
                PreparedStatement newStatement() {
                    return new NoOpStatement(this) {
                        @Override
                        ResultSet newResult(int rows) {
                            return new NoOpResultSet(this, rows) {};
                        }
                    };
                }
            };
        }
    }

    public static final class Third extends NoOpDriver {
        static {
            register(new Third());
        }

        @Override
        Connection newConnection() {
            return new NoOpConnection() {
                @Override
                PreparedStatement newStatement() {
                    return new NoOpStatement(this) {
                        @Override
                        ResultSet newResult(int rows) {
                            return new NoOpResultSet(this, rows) {};
                        }
                    };
                }
            };
        }
    }
}
