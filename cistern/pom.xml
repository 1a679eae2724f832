<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 http://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>
  <parent>
    <groupId>dev.cistern</groupId>
    <artifactId>cistern-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>cistern</artifactId>
  <description>A JDBC connection pool that depends on the JDK alone</description>

  <properties>
    <generator.classes>${project.build.directory}/generator-classes</generator.classes>
    <generated.wrappers>${project.build.directory}/generated-sources/wrappers</generated.wrappers>
  </properties>

  <dependencies>
    <dependency>
      <groupId>dev.cistern</groupId>
      <artifactId>testkit</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.h2database</groupId>
      <artifactId>h2</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.xerial</groupId>
      <artifactId>sqlite-jdbc</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>com.tngtech.archunit</groupId>
      <artifactId>archunit</artifactId>
      <version>1.5.1</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <plugins>
      <plugin>
        <artifactId>maven-compiler-plugin</artifactId>
        <configuration>
          <compilerArgs combine.children="append">
            <!-- Linking string concatenation at run time is a large part of a cold start. -->
            <arg>-XDstringConcat=inline</arg>
          </compilerArgs>
        </configuration>
        <executions>
          <execution>
            <id>compile-generator</id>
            <phase>initialize</phase>
            <goals>
              <goal>compile</goal>
            </goals>
            <configuration>
              <compileSourceRoots>
                <root>${project.basedir}/src/build/java</root>
              </compileSourceRoots>
              <outputDirectory>${generator.classes}</outputDirectory>
              <compilerArgs combine.children="append">
                <arg>${errorprone.unannotated}</arg>
              </compilerArgs>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>exec-maven-plugin</artifactId>
        <executions>
          <execution>
            <id>generate-wrappers</id>
            <phase>generate-sources</phase>
            <goals>
              <goal>java</goal>
            </goals>
            <configuration>
              <mainClass>dev.cistern.build.WrapperGenerator</mainClass>
              <addOutputToClasspath>false</addOutputToClasspath>
              <additionalClasspathElements>
                <element>${generator.classes}</element>
              </additionalClasspathElements>
              <arguments>
                <argument>${generated.wrappers}</argument>
              </arguments>
              <sourceRoot>${generated.wrappers}</sourceRoot>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- Mutation testing with PIT. See scripts/mutate. -->
    <profile>
      <id>mutation</id>
      <build>
        <plugins>
          <plugin>
            <groupId>org.pitest</groupId>
            <artifactId>pitest-maven</artifactId>
            <version>1.30.2</version>
            <dependencies>
              <dependency>
                <groupId>org.pitest</groupId>
                <artifactId>pitest-junit5-plugin</artifactId>
                <version>1.2.3</version>
              </dependency>
            </dependencies>
            <configuration>
              <excludedGroups>slow</excludedGroups>
              <avoidCallsTo>java.lang.System$Logger</avoidCallsTo>
              <outputFormats>HTML,XML</outputFormats>
              <!-- Many mutants leave a test waiting. Failing it is far cheaper than having PIT start a new JVM. -->
              <jvmArgs>
                <arg>-Dtestkit.awaitSeconds=1</arg>
                <arg>-Djunit.jupiter.execution.timeout.default=2s</arg>
                <arg>-Djava.util.logging.config.file=/dev/null</arg>
                <arg>-XX:TieredStopAtLevel=1</arg>
                <arg>-XX:+UseSerialGC</arg>
              </jvmArgs>
              <timeoutConstant>5000</timeoutConstant>
            </configuration>
            <executions>
              <execution>
                <phase>process-test-classes</phase>
                <goals>
                  <goal>mutationCoverage</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
