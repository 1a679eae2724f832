module example.adapters {
    requires com.h2database;
    requires dev.cistern.boot;
    requires dev.cistern.hibernate;
    requires dev.cistern.jta;
    requires dev.cistern.micrometer;
    requires dev.cistern.migration;
    requires dev.cistern.mybatis;
    requires dev.cistern.opentelemetry;
    requires dev.cistern.report;
    requires jakarta.transaction;
}
