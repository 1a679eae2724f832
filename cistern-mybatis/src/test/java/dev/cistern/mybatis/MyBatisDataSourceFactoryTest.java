package dev.cistern.mybatis;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.cistern.CisternDataSource;
import dev.cistern.testkit.server.PostgresServer;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import org.apache.ibatis.annotations.Insert;
import org.apache.ibatis.annotations.Select;
import org.apache.ibatis.datasource.DataSourceException;
import org.apache.ibatis.io.Resources;
import org.apache.ibatis.session.ExecutorType;
import org.apache.ibatis.session.SqlSession;
import org.apache.ibatis.session.SqlSessionFactory;
import org.apache.ibatis.session.SqlSessionFactoryBuilder;
import org.junit.jupiter.api.Test;

class MyBatisDataSourceFactoryTest {
    interface Orders {
        @Insert("create table orders (id int primary key)")
        void create();

        @Insert("insert into orders values (#{id})")
        void add(int id);

        @Select("select id from orders order by id")
        List<Integer> all();

        @Select("show application_name")
        String applicationName();
    }

    @Test
    void everyExecutorCommitsAndRollsBackOnOnePooledConnection() throws Exception {
        var server = PostgresServer.shared();
        SqlSessionFactory sessions = new SqlSessionFactoryBuilder()
                .build(
                        Resources.getResourceAsStream("mybatis-config.xml"),
                        properties(
                                Map.of("url", server.url(), "username", server.user(), "password", server.password())));
        sessions.getConfiguration().addMapper(Orders.class);
        // sample: mybatis-pool
        var pool =
                (CisternDataSource) sessions.getConfiguration().getEnvironment().getDataSource();
        // end sample
        try (pool) {
            try (SqlSession session = sessions.openSession(true)) {
                session.getMapper(Orders.class).create();
            }
            int id = 0;
            for (ExecutorType executor : ExecutorType.values()) {
                try (SqlSession session = sessions.openSession(executor)) {
                    session.getMapper(Orders.class).add(id++);
                    session.commit();
                    session.getMapper(Orders.class).add(100);
                    session.flushStatements();
                }
            }

            try (SqlSession session = sessions.openSession()) {
                assertThat(session.getMapper(Orders.class).all()).containsExactly(0, 1, 2);
                assertThat(session.getMapper(Orders.class).applicationName()).isEqualTo("orders");
            }
            assertThat(pool.getDriverClassName()).isEqualTo("org.postgresql.Driver");
            assertThat(pool.stats().opened()).isOne();
            assertThat(pool.stats().inUse()).isZero();
        }
    }

    @Test
    void refusesWhatItDoesNotUnderstand() {
        var factory = new MyBatisDataSourceFactory();

        assertThatThrownBy(factory::getDataSource).hasMessageContaining("setProperties");
        assertThatThrownBy(() -> factory.setProperties(properties(Map.of("maxSise", "3"))))
                .isInstanceOf(DataSourceException.class)
                .hasMessageContainingAll("maxSise", "maxSize");
        assertThatThrownBy(() -> factory.setProperties(properties(Map.of("driver", "a.B", "driverClassName", "c.D"))))
                .hasMessageContaining("different values");
    }

    private static Properties properties(Map<String, String> values) {
        var properties = new Properties();
        properties.putAll(values);
        return properties;
    }
}
