package dev.cistern.it.session;

import java.sql.Connection;
import java.sql.SQLException;

/** An object that a borrower makes at its first use and keeps for the rest of the loan, and the calls on it. */
record Receiver<T>(String name, Class<T> type, Maker<T> maker) {
    interface Maker<T> {
        T make(Connection connection) throws SQLException;
    }

    interface Question<T> {
        Object of(T object) throws SQLException;
    }

    interface Command<T> {
        void on(T object) throws SQLException;
    }

    Call ask(String text, Question<T> question) {
        return new Call(name + "." + text, borrower -> question.of(borrower.get(this)));
    }

    Call tell(String text, Command<T> command) {
        return ask(text, object -> {
            command.on(object);
            return Call.DONE;
        });
    }

    /** For a call that ends the object's life. */
    Call tellLast(String text, Command<T> command) {
        Call call = tell(text, command);
        return new Call(call.text(), borrower -> {
            try {
                return call.action().run(borrower);
            } finally {
                borrower.forget(this);
            }
        });
    }

    /** Any earlier object is left open, as careless code would leave it. */
    Call renew() {
        return new Call("new " + name, borrower -> {
            borrower.forget(this);
            borrower.get(this);
            return Call.DONE;
        });
    }
}
