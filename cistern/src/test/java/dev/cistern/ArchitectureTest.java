package dev.cistern;

import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.classes;
import static com.tngtech.archunit.lang.syntax.ArchRuleDefinition.noClasses;

import com.tngtech.archunit.core.domain.JavaClasses;
import com.tngtech.archunit.core.importer.ClassFileImporter;
import com.tngtech.archunit.core.importer.ImportOption;
import java.lang.reflect.Proxy;
import java.sql.DriverManager;
import org.junit.jupiter.api.Test;

class ArchitectureTest {
    private static final JavaClasses CLASSES = new ClassFileImporter()
            .withImportOption(ImportOption.Predefined.DO_NOT_INCLUDE_TESTS)
            .importUrl(CisternDataSource.class
                    .getProtectionDomain()
                    .getCodeSource()
                    .getLocation());

    @Test
    void theEngineAndTheGenericPoolKnowNothingOfSql() {
        noClasses()
                .that()
                .resideInAnyPackage("..internal.engine", "dev.cistern.pool")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("java.sql", "javax.sql", "dev.cistern", "..jdbc", "..dialect", "..internal.sql")
                .check(CLASSES);
    }

    @Test
    void dialectsAndTheLexerKnowNothingOfPools() {
        noClasses()
                .that()
                .resideInAnyPackage("..dialect", "..internal.sql")
                .should()
                .dependOnClassesThat()
                .resideInAnyPackage("..engine", "..jdbc", "..config")
                .check(CLASSES);
    }

    @Test
    void everythingDependsOnTheJdkAlone() {
        classes()
                .should()
                .onlyDependOnClassesThat()
                .resideInAnyPackage("dev.cistern..", "java..", "javax..", "jdk.jfr..", "org.jspecify..", "")
                .check(CLASSES);
    }

    @Test
    void thereAreNoProxiesThreadLocalsOrSpins() {
        noClasses()
                .should()
                .dependOnClassesThat()
                .belongToAnyOf(Proxy.class, ThreadLocal.class)
                .orShould()
                .callMethod(Thread.class, "yield")
                .orShould()
                .callMethod(Thread.class, "onSpinWait")
                .orShould()
                .callMethod(DriverManager.class, "setLoginTimeout", int.class)
                .check(CLASSES);
    }
}
