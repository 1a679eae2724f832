<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.cistern</groupId>
    <artifactId>cistern-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cistern-bom</artifactId>
  <packaging>pom</packaging>
  <description>The versions of Cistern's modules, and of nothing else</description>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>dev.cistern</groupId>
        <artifactId>cistern</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cistern</groupId>
        <artifactId>cistern-hibernate</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cistern</groupId>
        <artifactId>cistern-jta</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cistern</groupId>
        <artifactId>cistern-micrometer</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cistern</groupId>
        <artifactId>cistern-migration</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cistern</groupId>
        <artifactId>cistern-mybatis</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cistern</groupId>
        <artifactId>cistern-opentelemetry</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cistern</groupId>
        <artifactId>cistern-report</artifactId>
        <version>${project.version}</version>
      </dependency>
      <dependency>
        <groupId>dev.cistern</groupId>
        <artifactId>cistern-spring-boot-starter</artifactId>
        <version>${project.version}</version>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <build>
    <plugins>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>flatten-maven-plugin</artifactId>
        <configuration>
          <updatePomFile>true</updatePomFile>
          <pomElements>
            <!-- The entries above, without the parent's. -->
            <dependencyManagement>interpolate</dependencyManagement>
            <dependencies>remove</dependencies>
          </pomElements>
        </configuration>
      </plugin>
    </plugins>
  </build>
</project>
