<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.cistern</groupId>
    <artifactId>cistern-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cistern-hibernate</artifactId>
  <description>Cistern as the connection provider of Hibernate ORM 6.6 and 7</description>

  <dependencies>
    <dependency>
      <groupId>dev.cistern</groupId>
      <artifactId>cistern</artifactId>
    </dependency>
    <dependency>
      <groupId>dev.cistern</groupId>
      <artifactId>cistern-migration</artifactId>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-core</artifactId>
      <version>6.6.53.Final</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.hibernate.orm</groupId>
      <artifactId>hibernate-hikaricp</artifactId>
      <version>6.6.53.Final</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>dev.cistern</groupId>
      <artifactId>testkit</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-surefire-plugin</artifactId>
        <executions>
          <!-- The same classes, built against 6.6, must run on 7. -->
          <execution>
            <id>on-hibernate-7</id>
            <goals>
              <goal>test</goal>
            </goals>
            <configuration>
              <reportNameSuffix>hibernate-7</reportNameSuffix>
              <systemPropertyVariables>
                <expected.hibernate>7.</expected.hibernate>
              </systemPropertyVariables>
              <classpathDependencyExcludes>
                <exclude>org.hibernate.*:*</exclude>
                <exclude>jakarta.*:*</exclude>
                <exclude>org.jboss.logging:*</exclude>
                <exclude>org.glassfish.jaxb:*</exclude>
                <exclude>org.eclipse.angus:*</exclude>
                <exclude>com.sun.istack:*</exclude>
                <exclude>org.antlr:*</exclude>
                <exclude>net.bytebuddy:*</exclude>
              </classpathDependencyExcludes>
              <additionalClasspathDependencies>
                <dependency>
                  <groupId>org.hibernate.orm</groupId>
                  <artifactId>hibernate-core</artifactId>
                  <version>7.4.17.Final</version>
                </dependency>
                <dependency>
                  <groupId>org.hibernate.orm</groupId>
                  <artifactId>hibernate-hikaricp</artifactId>
                  <version>7.4.17.Final</version>
                </dependency>
              </additionalClasspathDependencies>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
